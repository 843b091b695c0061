use emulator_syntax::{parse_statements, quote_identifier, quote_literal, split_script};

#[test]
fn a_dump_splits_as_psql_splits_it() {
    let script = "\u{feff}\\restrict key\n-- a; comment\nselect ';', $$;$$;;\n\
        COPY t (a) FROM stdin;\r\nit's; data\r\n\\.\r\n\
        create function f() returns int begin atomic select case when a then 1 end; end;\n\
        create rule r as on insert to t do (select 1; select 2);\nbegin; select 1";
    let statements = split_script(script);
    let texts: Vec<_> = statements.iter().map(|statement| statement.text).collect();
    assert_eq!(
        texts,
        [
            "select ';', $$;$$",
            "COPY t (a) FROM stdin",
            "create function f() returns int begin atomic select case when a then 1 end; end",
            "create rule r as on insert to t do (select 1; select 2)",
            "begin",
            "select 1"
        ]
    );
    assert_eq!(statements[1].copy_data, Some("it's; data\r\n"));
    for statement in statements {
        assert!(script[statement.offset..].starts_with(statement.text));
        assert_eq!(parse_statements(statement.text).unwrap().len(), 1);
    }
}

#[test]
fn text_that_does_not_lex_is_the_last_statement() {
    assert_eq!(
        split_script("select 1; select 'a; select 2;")[1].text,
        "select 'a; select 2;"
    );
}

#[test]
fn quoting_is_only_where_needed() {
    assert_eq!(
        ["name", "user", "Name", "a\"b", "1a", ""].map(quote_identifier),
        [
            "name",
            "\"user\"",
            "\"Name\"",
            "\"a\"\"b\"",
            "\"1a\"",
            "\"\""
        ]
    );
    assert_eq!(["it's", r"a\b"].map(quote_literal), ["'it''s'", r"E'a\\b'"]);
}
