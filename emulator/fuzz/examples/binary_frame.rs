//! A binary frame is refused, or is safe to pass on: as it is, and as text if it says it is JSON.

#![no_main]

use emulator_realtime::frame::{Outgoing, Payload, parse_binary};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(read) = parse_binary(&bytes.to_vec().into()) else {
        return;
    };
    let Payload::Packed(packed) = read.payload else {
        panic!("a binary frame holds a broadcast");
    };
    assert!(bytes.ends_with(&packed.bytes));
    if packed.is_json {
        let text = str::from_utf8(&packed.bytes).expect("JSON is text");
        serde_json::from_str::<serde_json::Value>(text).expect("it is JSON");
    }
    if let Some(Outgoing::Binary(frame)) = packed.binary(&read.topic, "") {
        let names: usize = frame[1..4].iter().map(|&length| usize::from(length)).sum();
        assert_eq!(frame[5 + names..], packed.bytes);
    }
});
