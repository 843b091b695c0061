use emulator_syntax::ast::Statement;
use emulator_syntax::{parse_plpgsql, parse_statements};

/// `^` marks where Postgres points.
fn marked(text: &str) -> (String, u32) {
    (text.replace('^', ""), text.find('^').unwrap() as u32)
}

#[test]
fn sql_errors_have_postgres_words_and_positions() {
    for (sql, message) in [
        ("select 1 +^", "syntax error at end of input"),
        ("select a < b ^< c", "syntax error at or near \"<\""),
        (
            "create table t (^User int)",
            "syntax error at or near \"User\"",
        ),
        ("create table t (a int,^)", "syntax error at or near \")\""),
        (
            "create policy if ^not exists p on t",
            "syntax error at or near \"not\"",
        ),
        (
            "alter table t add constraint if ^not exists c check (a)",
            "syntax error at or near \"not\"",
        ),
        (
            "create policy p on t for insert^, update",
            "syntax error at or near \",\"",
        ),
        ("select ^'a", "unterminated quoted string at or near \"'a\""),
        ("^selec 'a", "syntax error at or near \"selec\""),
        (
            "select ^1a",
            "trailing junk after numeric literal at or near \"1a\"",
        ),
        (
            "select ^\"\"",
            "zero-length delimited identifier at or near \"\"\"\"",
        ),
        (
            "select (select 1 into ^t)",
            "SELECT ... INTO is not allowed here",
        ),
    ] {
        let (sql, position) = marked(sql);
        let error = parse_statements(&sql).unwrap_err();
        assert_eq!(
            (error.message.as_str(), error.position),
            (message, position),
            "{sql}"
        );
    }
}

#[test]
fn plpgsql_errors_have_postgres_words_and_positions() {
    for (body, message) in [
        (
            "begin if a^; end",
            "missing \"THEN\" at end of SQL expression",
        ),
        ("begin a := ^; end", "missing expression at or near \";\""),
        (
            "begin ^raise '% %', 1; end",
            "too few parameters specified for RAISE",
        ),
        (
            "declare a int; ^a int; begin end",
            "duplicate declaration at or near \"a\"",
        ),
        (
            "<<a>> begin end ^b",
            "end label \"b\" differs from block's label \"a\"",
        ),
        (
            "begin if a then null; end^; end",
            "syntax error at or near \";\"",
        ),
    ] {
        let (body, position) = marked(body);
        let error = parse_plpgsql(&body).unwrap_err();
        assert_eq!(
            (error.message.as_str(), error.position),
            (message, position),
            "{body}"
        );
    }
}

#[test]
fn what_cannot_run_is_named() {
    for (sql, feature) in [
        (
            "create operator family f using btree",
            "CREATE OPERATOR FAMILY",
        ),
        (
            "create or replace transform for t language l ()",
            "CREATE TRANSFORM",
        ),
        ("drop foreign table t", "DROP FOREIGN TABLE"),
        ("prepare transaction 'a'", "two-phase commit"),
    ] {
        assert_eq!(
            parse_statements(sql).unwrap()[0].statement,
            Statement::Unsupported(feature.into())
        );
    }
}

#[test]
fn depth_is_bounded() {
    let check = || {
        let deep = |open: &str, close: &str| {
            format!("select {}1{}", open.repeat(20_000), close.repeat(20_000))
        };
        let chain = |link: &str| deep("", link);
        for sql in [
            deep("(", ")"),
            deep("not ", ""),
            deep("f(", ")"),
            deep("(select ", ")"),
            deep("array[", "]"),
            deep("* from (select ", ")"),
            chain("+1"),
            chain("::int"),
            chain(" union select 1"),
            "create schema s ".repeat(20_000),
            format!(
                "table a union select from t {}",
                "cross join t ".repeat(20_000)
            ),
        ] {
            assert_eq!(
                parse_statements(&sql).unwrap_err().code,
                "54001",
                "{}",
                &sql[..40]
            );
        }
        assert_eq!(
            parse_plpgsql(&"begin ".repeat(20_000)).unwrap_err().code,
            "54001"
        );
        assert_eq!(parse_statements(&chain(" or a, 1")).unwrap().len(), 1);
    };
    std::thread::Builder::new()
        .stack_size(32 << 20)
        .spawn(check)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn a_text_of_too_many_tokens_is_refused_whole() {
    let text = format!("select 1; select 1{}", ",1".repeat(4_000_000));
    let error = emulator_syntax::parse_statements(&text).unwrap_err();
    assert_eq!(error.code, "54000");
}
