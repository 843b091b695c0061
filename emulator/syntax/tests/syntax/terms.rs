//! The terms of a condition's `AND`s.

use emulator_syntax::and_terms;

#[test]
fn terms_are_those_whose_dropping_weakens() {
    let cases: [(&str, &[&str]); 8] = [
        ("a or b", &[]),
        ("a and b or c", &["a", "b"]),
        (
            "x between 1 and 2 AND y = 'and'",
            &["x between 1 and 2", "y = 'and'"],
        ),
        ("not (a and b) and c", &["not (a and b)", "c"]),
        (
            "case when a and b then c end and t.on",
            &["case when a and b then c end", "t.on"],
        ),
        (
            "left(a, 1) is distinct from b and c",
            &["left(a, 1) is distinct from b", "c"],
        ),
        (
            "exists (select 1 from m join n on a and b left join o on c where d and e limit 1)",
            &["a", "b", "d", "e"],
        ),
        ("x not in (select y from m where a and b) or (", &[]),
    ];
    for (condition, expected) in cases {
        let terms = and_terms(condition).into_iter().map(|it| &condition[it]);
        assert_eq!(Vec::from_iter(terms), expected, "{condition}");
    }
}
