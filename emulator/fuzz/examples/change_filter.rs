//! The `filter` of a `postgres_changes` binding is refused, or has its columns in the text.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    for condition in emulator_realtime::parse_filter(text).unwrap_or_default() {
        assert!(text.contains(&format!("{}=", condition.column)));
    }
});
