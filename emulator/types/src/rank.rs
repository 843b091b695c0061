//! Numbers that stand for values in a sort, so that each value is looked at only once.

use foldhash::HashMap;

use crate::compare::sort_key;
use crate::{Value, compare, compare_bytewise};

/// For values that are not null, numbers that are in the same order, and equal where they are.
pub fn ranks(values: &[&Value], bytewise: bool) -> Vec<u64> {
    let scale = match values.first() {
        Some(Value::Numeric(number)) => number.scale(),
        _ => 0,
    };
    let natural = values.iter().map(|value| natural_rank(value, scale));
    (natural.collect::<Option<_>>()).unwrap_or_else(|| counted_ranks(values, bytewise))
}

fn natural_rank(value: &Value, scale: u32) -> Option<u64> {
    let float = |number: f64| match (number + 0.0).to_bits() as i64 {
        _ if number.is_nan() => i64::MAX,
        bits @ ..0 => bits ^ i64::MAX,
        bits => bits,
    };
    let signed = match value {
        Value::Int(number) if scale == 0 => *number,
        Value::Time(at) | Value::Timestamp(at) | Value::TimestampTz(at) => *at,
        Value::Date(days) => (*days).into(),
        Value::Bool(value) => (*value).into(),
        Value::Float4(number) => float((*number).into()),
        Value::Float8(number) => float(*number),
        Value::Enum(label) => float(label.order.into()),
        Value::Numeric(number) => number.small().filter(|it| it.1 == scale)?.0,
        _ => return None,
    };
    Some((signed ^ i64::MIN) as u64)
}

/// Sorts the distinct values, and counts along them.
fn counted_ranks(values: &[&Value], bytewise: bool) -> Vec<u64> {
    let (mut places, mut distinct) = (HashMap::<&Value, usize>::default(), Vec::new());
    let place = |value| {
        *places.entry(value).or_insert_with(|| {
            distinct.push(value);
            distinct.len() - 1
        })
    };
    let mut ranks: Vec<u64> = values
        .iter()
        .copied()
        .map(place)
        .map(|it| it as u64)
        .collect();
    drop(places);
    let order = if bytewise { compare_bytewise } else { compare };
    let (mut keys, mut ends) = (Vec::new(), vec![0]);
    for value in &distinct {
        match value {
            Value::Uuid(value) => keys.extend(value.as_bytes()),
            Value::Text(text) if bytewise => keys.extend(text.as_bytes()),
            Value::Text(text) => sort_key(text, &mut keys),
            _ => break,
        }
        ends.push(keys.len());
    }
    let has_keys = ends.len() > distinct.len();
    let key = |at: usize| match has_keys {
        true => &keys[ends[at]..ends[at + 1]],
        false => &[][..],
    };
    let start_of = |key: &[u8]| {
        let (mut start, length) = ([0; 8], key.len().min(8));
        start[..length].copy_from_slice(&key[..length]);
        u64::from_be_bytes(start)
    };
    let mut sorted: Vec<_> = (0..distinct.len())
        .map(|at| (start_of(key(at)), at))
        .collect();
    let by_value = |a: &(u64, usize), b: &(u64, usize)| {
        let by_key = a.0.cmp(&b.0).then_with(|| key(a.1).cmp(key(b.1)));
        by_key.then_with(|| order(distinct[a.1], distinct[b.1]))
    };
    sorted.sort_by(by_value);
    let (mut rank_of, mut rank) = (vec![0; sorted.len()], 0);
    for [last, next] in sorted.array_windows() {
        // Values that hash apart may still sort as equal.
        rank += u64::from(by_value(last, next).is_ne());
        rank_of[next.1] = rank;
    }
    ranks.iter_mut().for_each(|it| *it = rank_of[*it as usize]);
    ranks
}
