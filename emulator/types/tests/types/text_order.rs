//! What the beginning of a text says of its place in the collation's order.

use emulator_types::{Value, compare, compare_beginning};

#[test]
fn a_beginning_that_decides_the_order_decides_it_for_every_ending() {
    let mut random = fastrand::Rng::with_seed(1);
    let others = [
        "é", "ß", "\u{338}", "\u{301}", "·", "\t", "\u{1}", "\u{200d}", "Æ", "क", "½",
    ];
    let mut decided = 0;
    for _ in 0..20_000 {
        let mut text = |most: usize, share_of_others: f64| -> String {
            let part = |_| match random.f64() < share_of_others {
                true => others[random.usize(..others.len())].to_owned(),
                false => random.char(' '..='~').to_string(),
            };
            (0..most).map(part).collect()
        };
        let (shared, ending) = (text(1, 0.0), text(2, 0.5));
        let beginning = shared.clone() + &text(1, 0.0);
        let other = shared.to_uppercase() + &text(ending.len() % 3, 0.3);
        let order = compare_beginning(beginning.as_bytes(), &other);
        let whole = Value::from(beginning + &ending);
        if order.is_ne() {
            assert_eq!(
                compare(&whole, &other.as_str().into()),
                order,
                "{whole:?} {other:?}"
            );
            decided += 1;
        }
    }
    assert!(decided > 10_000);
}
