//! A text frame is refused, or keeps its names when written in either framing and read again.

#![no_main]

use emulator_realtime::frame::{Outgoing, Payload, Version, parse_text};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(read) = parse_text(text) else { return };
    let Payload::Json(payload) = &read.payload else {
        panic!("a text frame holds JSON");
    };
    for version in [Version::One, Version::Two] {
        let (topic, event) = (&read.topic, &read.event);
        let Outgoing::Text(written) =
            version.text(&read.join_ref, &read.reference, topic, event, payload)
        else {
            panic!("not a text frame");
        };
        let again = parse_text(&written).expect("what was written can be read");
        assert_eq!((&again.topic, &again.event), (topic, event));
    }
});
