//! Structs that shaders read. A test compares their fields with the WGSL structs of the same name.

/// Declares a `repr(C)` plain-data struct. Fields that begin with `_` are padding.
macro_rules! gpu_struct {
    ($(#[$attribute:meta])* $visibility:vis struct $name:ident { $($field:ident: $kind:ty,)* }) => {
        $(#[$attribute])*
        #[repr(C)]
        #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        $visibility struct $name { $(pub $field: $kind,)* }

        impl Default for $name {
            fn default() -> Self {
                bytemuck::Zeroable::zeroed()
            }
        }

        #[cfg(test)]
        #[test]
        #[allow(non_snake_case)]
        fn $name() {
            let fields = [$((stringify!($field), std::mem::offset_of!($name, $field))),*];
            $crate::shader::tests::assert_layout(stringify!($name), size_of::<$name>(), &fields);
        }
    };
}

pub(crate) use gpu_struct;

/// The bits that `unpack2x16unorm` reads as `value`.
pub(crate) fn unorm16(value: f32) -> u16 {
    (value * 65535.0 + 0.5) as u16
}

/// The bits that `unpack2x16snorm` reads as `value`.
pub(crate) fn snorm16(value: f32) -> u16 {
    (value * 32767.0 + 0.5_f32.copysign(value)) as i16 as u16
}
