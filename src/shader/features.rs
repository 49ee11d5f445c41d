//! The conditions that shaders test with `@if`.

macro_rules! features {
    ($($name:ident)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Bit { $($name),* }

        bitflags::bitflags! {
            /// A shader is compiled with only the features that its draw needs.
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
            pub(crate) struct Features: u128 {
                $(const $name = 1 << Bit::$name as u32;)*
            }
        }
    };
}

features! {
    // The frame.
    SOFTWARE MSAA COMPUTED WIDE_SURFACES LEVELLESS DATA_PASS ALBEDO HULL_MASK INK LINES MANY_LIGHTS AMBIENT SHADOWS
    // What vertices carry.
    POSITIONS NORMALS FLAT UVS MORE_UVS CENTROID_UV COLORS IDS MORPHS
    // Materials.
    BASE_MAP WHITE_FACTOR EMITS EMISSIVE_MAP NORMAL_MAP UV_TRANSFORM UV_ANIMATION CUT_OUT BLENDED IGNORE_ALPHA
    TWO_SIDED UNLIT MTOON MTOON_MAPS HULL FLASH DISSOLVE
    // Looks.
    LIT_TINT BANDS PATTERNS RAMP HIGHLIGHT RIM_LIGHT STYLE_MATCAP FOG REPAINT SCREENTONE CLASSIC NO_PAINT
    // Culling and the edge pass.
    FILTERED MANY_LOOKS THINNING HAND_DRAWN SIDED CRISP FLOOD INK_TILES
    // The overlay.
    EFFECTS TINT SHARP_FILTER GRIDS WATER RIPPLES RAIN USER_EFFECTS OUTLINE GROUPS
    // Composing.
    SHADED PAINTED UNCLEARED BLEND_LAYER SPRITES SUPERSAMPLED ENLARGED LINEAR_TARGET RAW_TARGET STRAIGHT WRITE_DEPTH
    SHOW_DATA SHOW_EDGES SHOW_NORMAL SHOW_DEPTH SHOW_DISTANCE SHOW_ID SHOW_PART
}

impl Features {
    /// Itself if `wanted`, and otherwise nothing.
    pub fn when(self, wanted: bool) -> Self {
        if wanted { self } else { Self::empty() }
    }

    /// With the varyings that a geometry shader needs for them.
    pub fn with_varyings(self) -> Self {
        let textured = Self::BASE_MAP | Self::EMISSIVE_MAP | Self::NORMAL_MAP | Self::MTOON;
        let of_material = Self::FLAT | Self::DISSOLVE | Self::MTOON | Self::NORMAL_MAP;
        let of_look = Self::HIGHLIGHT | Self::RIM_LIGHT | Self::STYLE_MATCAP | Self::FOG | Self::CLASSIC;
        let spatial = of_material | of_look | Self::SHADOWS | Self::MANY_LIGHTS;
        self | Self::UVS.when(self.intersects(textured)) | Self::POSITIONS.when(self.intersects(spatial))
    }
}
