//! Any text parses or gives an error that points into it, and splits into parts of itself.

#![no_main]

use emulator_syntax::{parse_function_signature, parse_statements, parse_type_name, split_script};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for statement in split_script(text) {
        assert!(text[statement.offset..].starts_with(statement.text));
    }
    let errors = [
        parse_statements(text).err(),
        parse_type_name(text).err(),
        parse_function_signature(text).err(),
    ];
    for error in errors.into_iter().flatten() {
        assert!(text.is_char_boundary(error.position as usize));
    }
});
