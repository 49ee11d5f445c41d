// Counts a list as one kernel fills it, and sizes the indirect dispatch of the kernel that reads it.

// Workgroups in a row of that dispatch.
const ROW_GROUPS = 64u;

// The dispatch's three sides, the list's length, and a word for the filler's own use.
@group(0) @binding(14) var<storage, read_write> tally: array<atomic<u32>, 5>;
// `tally`, now that it is finished.
@group(0) @binding(15) var<storage> tallied: array<u32, 5>;

fn dispatch_size(groups: u32) -> vec2u {
    return vec2u(min(groups, ROW_GROUPS), (groups + ROW_GROUPS - 1u) / ROW_GROUPS);
}

// The first of `count` new places in a list of which a workgroup takes `per_group`.
fn enlist(count: u32, per_group: u32) -> u32 {
    let first = atomicAdd(&tally[3], count);
    let size = dispatch_size((first + count + per_group - 1u) / per_group);
    if any(size != dispatch_size((first + per_group - 1u) / per_group)) {
        atomicMax(&tally[0], size.x);
        atomicMax(&tally[1], size.y);
        atomicStore(&tally[2], 1u);
    }
    return first;
}

// A thread's number in such a dispatch, of workgroups of 64.
fn thread_number(thread: vec3u) -> u32 {
    return thread.y * ROW_GROUPS * 64u + thread.x;
}
