use emulator_syntax::ast::{ExprKind, Literal};
use emulator_syntax::parse_expression;

/// The tree, without its positions.
fn shape(sql: &str) -> String {
    let printed = format!("{:?}", parse_expression(sql).unwrap());
    let parts = printed
        .split("position: ")
        .map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit()));
    parts.collect()
}

#[test]
fn operators_bind_as_in_postgres() {
    for (written, meant) in [
        ("a -> 'b' ->> 'c'", "(a -> 'b') ->> 'c'"),
        ("a || b + c * d ^ e", "a || (b + (c * (d ^ e)))"),
        ("-a ^ 2", "(-a) ^ 2"),
        ("-1::int", "-(1::int)"),
        ("not a = b and c or d", "((not (a = b)) and c) or d"),
        ("a = b is null", "(a = b) is null"),
        ("a is null = b", "(a is null) = b"),
        ("a like b || c = d", "(a like (b || c)) = d"),
        ("a between b and c and d", "(a between b and c) and d"),
        (
            "a + b at time zone c::text",
            "a + (b at time zone (c::text))",
        ),
        ("a = not b", "a = (not b)"),
        ("a=-1", "a = (-1)"),
        ("a != b", "a <> b"),
        ("a not ilike b", "a !~~* b"),
        ("a operator(s.*) b + c", "a operator(s.*) (b + c)"),
        ("((select 1) + 1)", "(select 1) + 1"),
        (
            "((select 1) union select 2 intersect select 3)",
            "(select 1 union (select 2 intersect select 3))",
        ),
        (
            "timestamp(3) with time zone 'x'",
            "'x'::pg_catalog.timestamptz(3)",
        ),
        ("trim(leading 'x' from a)", "trim(leading from a, 'x')"),
    ] {
        assert_eq!(shape(written), shape(meant), "{written}");
    }
}

#[test]
fn constants_are_decoded() {
    let text = |text: &str| Literal::String(text.into());
    for (written, value) in [
        ("'it''s'", text("it's")),
        ("'a' -- b\n 'c'", text("ac")),
        (r"E'\x41\101\n\'\u00e9\uD83D\uDE00'", text("AA\n'é😀")),
        (r"U&'d!0061t!+000061!!' uescape '!'", text("data!")),
        ("$a$ $$ $b$ $a$", text(" $$ $b$ ")),
        ("/* /* nested */ */ 1_000", Literal::Integer(1000)),
        ("0xFF", Literal::Integer(255)),
        ("-9223372036854775808", Literal::Integer(i64::MIN)),
        (
            "9223372036854775808",
            Literal::Numeric("9223372036854775808".into()),
        ),
        ("- -.5e-3", Literal::Numeric(".5e-3".into())),
        ("X'1f'", Literal::BitString("x1f".into())),
    ] {
        assert_eq!(
            parse_expression(written).unwrap().kind,
            ExprKind::Literal(value),
            "{written}"
        );
    }
}

#[test]
fn long_names_are_cut_between_characters() {
    let cut = parse_expression(&"é".repeat(40)).unwrap();
    assert_eq!(cut.kind, ExprKind::Column(vec!["é".repeat(31)]));
}
