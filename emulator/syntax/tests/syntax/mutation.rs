use std::fs;
use std::path::Path;

use emulator_syntax::{parse_plpgsql, parse_statements, split_script};
use fastrand::Rng;

const SPLINTERS: &[&str] = &[
    "(", ")", "[", "]", ",", ";", ".", "..", "'", "\"", "$$", "$1", "::", ":=", "%", "*", "-",
    "/*", "--", "\\", "é", "😀", "\0", "\n", "E'\\", "U&'\\", "0x", "1e", " into ", " end ",
    " loop ", " not ", " select ", "<<",
];

/// The statements of the recorded SQL cases.
fn corpus() -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../conformance/sql/cases");
    let mut files: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    files.sort();
    let mut statements = Vec::new();
    for file in files {
        for record in fs::read_to_string(file).unwrap().split("\n\n") {
            let lines = record.lines().filter(|line| !line.starts_with('#')).skip(1);
            statements.push(
                lines
                    .take_while(|line| *line != "----")
                    .collect::<Vec<_>>()
                    .join("\n"),
            );
        }
    }
    statements
}

fn mutate(text: &str, donor: &str, rng: &mut Rng) -> String {
    let mut cut = |text: &str| text.floor_char_boundary(rng.usize(..=text.len()));
    let (start, from) = (cut(text), cut(donor));
    let end = text.floor_char_boundary(start + rng.usize(..12));
    let insert = match rng.u8(..4) {
        0 => return text[..start].to_owned(),
        1 => "",
        2 => &donor[from..donor.floor_char_boundary(from + rng.usize(..40))],
        _ => SPLINTERS[rng.usize(..SPLINTERS.len())],
    };
    [&text[..start], insert, &text[end..]].concat()
}

#[test]
fn mutated_text_parses_or_gives_an_error_that_points_into_it() {
    let statements = corpus();
    let bodies: Vec<_> = statements
        .iter()
        .filter_map(|sql| sql.split("$$").nth(1))
        .collect();
    let mut rng = Rng::with_seed(17);
    let (mut accepted, mut refused) = (0, 0);
    for round in 0..20_000 {
        let is_body = round % 4 == 0;
        let mut text = if is_body {
            bodies[rng.usize(..bodies.len())].to_owned()
        } else {
            statements[rng.usize(..statements.len())].clone()
        };
        for _ in 0..rng.u8(1..4) {
            text = mutate(&text, &statements[rng.usize(..statements.len())], &mut rng);
        }
        for statement in split_script(&text) {
            assert!(
                text[statement.offset..].starts_with(statement.text),
                "{text}"
            );
        }
        match if is_body {
            parse_plpgsql(&text).err()
        } else {
            parse_statements(&text).err()
        } {
            Some(error) => {
                assert!(text.is_char_boundary(error.position as usize), "{text}");
                refused += 1;
            }
            None => accepted += 1,
        }
    }
    assert!(
        accepted > 500 && refused > 500,
        "{accepted} accepted, {refused} refused"
    );
}
