//! The frame parser. The service as a whole is tested through supabase-js, in `conformance/`.

use bytes::Bytes;
use emulator_realtime::frame::{Outgoing, Packed, Payload, Version, parse_binary, parse_text};
use fastrand::Rng;
use serde_json::json;

fn name(rng: &mut Rng) -> String {
    (0..rng.usize(1..20))
        .map(|_| rng.choice(['a', ':', '"', '\\', '\n', 'é', '😀']).unwrap())
        .collect()
}

/// A broadcast as realtime-js writes it.
fn push(strings: [&str; 5], is_json: bool, payload: &[u8]) -> Vec<u8> {
    let lengths = strings.map(|string| string.len() as u8);
    [
        &[3][..],
        &lengths,
        &[u8::from(is_json)],
        strings.concat().as_bytes(),
        payload,
    ]
    .concat()
}

#[test]
fn text_frames_round_trip_in_both_framings() {
    let mut rng = Rng::with_seed(1);
    for version in [Version::One, Version::Two].repeat(500) {
        let (reference, topic, event) = (json!(name(&mut rng)), name(&mut rng), name(&mut rng));
        let payload = json!({name(&mut rng): [rng.i32(..), name(&mut rng), null]});
        let Outgoing::Text(text) = version.text(&json!("1"), &reference, &topic, &event, &payload)
        else {
            panic!("not a text frame");
        };
        let read = parse_text(&text).unwrap();
        assert_eq!(
            (read.reference, read.topic, read.event, read.payload),
            (reference, topic, event, Payload::Json(payload))
        );
    }
}

#[test]
fn a_binary_broadcast_keeps_its_names_and_bytes() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..1000 {
        let (topic, event) = (name(&mut rng), name(&mut rng));
        let bytes: Bytes = (0..rng.usize(..40)).map(|_| rng.u8(..)).collect();
        let read =
            parse_binary(&push(["1", "2", &topic, &event, "{}"], false, &bytes).into()).unwrap();
        let packed = Packed {
            event: event.clone(),
            is_json: false,
            bytes: bytes.clone(),
        };
        let written = [
            &[4, topic.len() as u8, event.len() as u8, 0, 0],
            topic.as_bytes(),
            event.as_bytes(),
            &bytes,
        ]
        .concat();
        assert_eq!(packed.binary(&topic, ""), Some(Outgoing::Binary(written)));
        assert_eq!((read.topic, read.payload), (topic, Payload::Packed(packed)));
    }
}

#[test]
fn a_damaged_frame_is_refused_or_still_safe_to_pass_on() {
    let mut rng = Rng::with_seed(3);
    let samples = [
        push(
            ["1", "2", "realtime:room", "moved", ""],
            true,
            br#"{"x":[1,2]}"#,
        ),
        br#"["1","2","realtime:room","phx_join",{"config":{}}]"#.to_vec(),
        br#"{"topic":"phoenix","event":"heartbeat","payload":{},"ref":"3"}"#.to_vec(),
    ];
    let mut refused = 0;
    for mut frame in samples.into_iter().cycle().take(20_000) {
        let at = rng.usize(..frame.len());
        match rng.u8(..3) {
            0 => frame.truncate(at),
            1 => frame[at] = rng.u8(..),
            _ => frame.insert(at, rng.u8(..)),
        }
        match parse_text(&String::from_utf8_lossy(&frame))
            .or_else(|_| parse_binary(&frame.into()))
            .map(|read| read.payload)
        {
            Ok(Payload::Packed(packed)) if packed.is_json => {
                assert!(serde_json::from_slice::<serde_json::Value>(&packed.bytes).is_ok())
            }
            Ok(_) => {}
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 10_000);
}
