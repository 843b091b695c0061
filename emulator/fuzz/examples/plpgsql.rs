//! Any function body parses or gives an error that points into it.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Err(error) = emulator_syntax::parse_plpgsql(text) {
        assert!(text.is_char_boundary(error.position as usize));
    }
});
