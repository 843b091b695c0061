//! A query string, then a content type and a body on further lines, parse or get a JSON refusal.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (query, rest) = text.split_once('\n').unwrap_or((text, ""));
    let (content_type, body) = rest.split_once('\n').unwrap_or(("application/json", "{}"));
    for is_call in [false, true] {
        let refusal = emulator_rest::fuzzing::parse(query, is_call, content_type, body.as_bytes());
        assert!(refusal.is_none_or(|json| json.starts_with(r#"{"code":"#)));
    }
});
