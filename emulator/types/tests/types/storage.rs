//! Stored values and index keys.

use std::hash::{BuildHasher, RandomState};

use emulator_types::{
    BareEnv, NULL_KEY, Type, Value, decode, encode, encode_key, key_is_ordered, parse, print, skip,
};

use crate::samples;

fn bytes(write: fn(&Value, &mut Vec<u8>), value: &Value) -> Vec<u8> {
    let mut out = Vec::new();
    write(value, &mut out);
    out
}

#[test]
fn a_row_reads_back_whole_or_column_by_column() {
    let values = samples::values();
    let row: Vec<u8> = values
        .iter()
        .flat_map(|(_, value)| bytes(encode, value))
        .collect();
    let (mut reading, mut skipping) = (&row[..], &row[..]);
    for (_, value) in &values {
        let read = decode(&mut reading, &BareEnv).unwrap();
        assert_eq!(
            (print(&read, &BareEnv), &read),
            (print(value, &BareEnv), value)
        );
        skip(&mut skipping).unwrap();
        assert_eq!(reading.len(), skipping.len());
    }
    assert!(reading.is_empty());
}

#[test]
fn a_value_that_is_cut_short_is_an_error() {
    for (_, value) in samples::values() {
        let stored = bytes(encode, &value);
        assert!(
            (0..stored.len()).all(|length| decode(&mut &stored[..length], &BareEnv).is_err()),
            "{value:?}"
        );
    }
}

#[test]
fn keys_and_hashes_agree_with_comparison() {
    let (values, hasher) = (samples::values(), RandomState::new());
    for (ty, a) in &values {
        let a_key = bytes(encode_key, a);
        assert!(a_key[0] < NULL_KEY);
        for (_, b) in values.iter().filter(|(other, _)| other == ty) {
            let b_key = bytes(encode_key, b);
            assert_eq!(a.cmp(b), b.cmp(a).reverse());
            assert_eq!(a.cmp(b).is_eq(), a == b, "{a:?} {b:?}");
            assert_eq!(a_key.starts_with(&b_key), a == b, "{a:?} {b:?}");
            assert_eq!(
                hasher.hash_one(a) == hasher.hash_one(b),
                a == b,
                "{a:?} {b:?}"
            );
            assert!(
                !key_is_ordered(*ty) || a_key.cmp(&b_key) == a.cmp(b),
                "{a:?} {b:?}"
            );
        }
    }
}

/// Databases on disk hold these bytes.
#[test]
fn the_format_stays_as_released() {
    let cases = [
        (Type::INT4, "300", "10d804", "82012c"),
        (Type::TEXT, "é", "4004c3a9", "01c3a900"),
        (Type::NUMERIC, "-1.50", "460604ab02", "7f7fcecaff"),
        (Type::DATE, "1970-01-02", "1102", "8101"),
        (Type::JSONB, "[true]", "5106520202", "8104018103810100"),
    ];
    for (ty, text, stored, key) in cases {
        let value = parse(text, ty, &BareEnv).unwrap();
        assert_eq!(
            [encode, encode_key].map(|write| hex::encode(bytes(write, &value))),
            [stored, key],
            "{text}"
        );
    }
}
