# Sourced by the other scripts: finds what a machine lacks, says so, and installs it with apt.
# On other systems it does nothing, since they bring their own drivers.

missing=""

need_command() { command -v "$1" >/dev/null || missing="$missing $2"; }

need_library() { PATH="$PATH:/sbin" ldconfig -p | grep -q "$1" || missing="$missing $2"; }

need_build_tools() {
    need_command cc build-essential
}

need_gpu_driver() {
    need_library libvulkan.so.1 libvulkan1
    ls /usr/share/vulkan/icd.d/*.json /etc/vulkan/icd.d/*.json 2>/dev/null | grep -q . || missing="$missing mesa-vulkan-drivers"
}

need_window_libraries() {
    need_library libxkbcommon-x11.so.0 libxkbcommon-x11-0
    need_library libXcursor.so.1 libxcursor1
    need_library libXi.so.6 libxi6
    need_library libX11-xcb.so.1 libx11-xcb1
}

# Takes the names of the `need_` functions above, or of the caller's own.
install_needs() {
    command -v apt-get >/dev/null || return 0
    for need in "$@"; do "need_$need"; done
    [ -n "$missing" ] || return 0
    echo "Not found, so installing:$missing" >&2
    as_root=""
    [ "$(id -u)" = 0 ] || as_root=sudo
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing
    missing=""
}
