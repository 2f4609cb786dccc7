//! The shaders, as SPIR-V.
//!
//! They are written in `shaders.wgsl` and kept compiled, so that building the program needs no
//! shader compiler. After an edit, the test here compiles them again and fails once.

pub(super) const SPIR_V: &[u8] = include_bytes!("shaders.spv");

#[cfg(test)]
mod tests {
    use naga::back::spv;
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    #[test]
    fn the_compiled_shaders_are_those_of_the_source() {
        let source = include_str!("shaders.wgsl");
        let module = naga::front::wgsl::parse_str(source)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
        let mut validator = Validator::new(ValidationFlags::all(), Capabilities::IMMEDIATES);
        let info = validator.validate(&module).unwrap();
        // With no flags, y points down, as it does in Vulkan and on the screen.
        let options = spv::Options { flags: spv::WriterFlags::empty(), ..spv::Options::default() };
        let words = spv::write_vec(&module, &info, &options, None).unwrap();
        let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
        if bytes != super::SPIR_V {
            let path = concat!(env!("CARGO_MANIFEST_DIR"), "/src/vulkan/shaders.spv");
            std::fs::write(path, bytes).unwrap();
            panic!("shaders.spv was out of date and has been written again; commit it");
        }
    }
}
