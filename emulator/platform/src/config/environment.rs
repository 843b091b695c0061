//! The variables behind `env(NAME)`: the process's own, then those of `.env` files.

use std::collections::BTreeMap;

use crate::{FileProblem, Folder};

/// Variables by name.
pub type Variables = BTreeMap<String, String>;

/// The files that the Supabase CLI takes variables from, in its order.
pub(super) fn files() -> Vec<String> {
    let stage = std::env::var("SUPABASE_ENV").unwrap_or("development".into());
    let mut names = vec![
        format!(".env.{stage}.local"),
        ".env.local".into(),
        format!(".env.{stage}"),
        ".env".into(),
    ];
    names.retain(|name| stage != "test" || name != ".env.local");
    let above: Vec<_> = names.iter().map(|name| format!("../{name}")).collect();
    [names, above].concat()
}

/// The variables that the Supabase CLI would see. The first source to set a name wins.
pub(super) fn load(folder: &Folder, files: &[String]) -> Result<Variables, FileProblem> {
    let mut variables: Variables = std::env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
        .collect();
    for file in files {
        for (name, value) in parse_dotenv(&folder.read_text(file)?.unwrap_or_default()) {
            variables.entry(name).or_insert(value);
        }
    }
    Ok(variables)
}

/// Reads a `.env` file. Lines that set nothing are passed over: the file is mostly the app's.
pub fn parse_dotenv(text: &str) -> Variables {
    let mut variables = Variables::new();
    let mut rest = text;
    while !rest.is_empty() {
        let (line, after_line) = rest.split_once('\n').unwrap_or((rest, ""));
        let Some((name, value)) = line
            .split_once('=')
            .filter(|_| !line.trim_start().starts_with('#'))
        else {
            rest = after_line;
            continue;
        };
        let value_onward = rest[name.len() + 1..].trim_start_matches([' ', '\t']);
        let (value, after) = match quoted(value_onward) {
            Some(('\'', inside, after)) => (inside.to_owned(), after),
            Some((_, inside, after)) => (expand(inside, true, &variables), after),
            None => {
                let uncommented = value.split(" #").next().unwrap_or(value);
                (expand(uncommented.trim(), false, &variables), after_line)
            }
        };
        let name = name.trim();
        variables.insert(
            name.strip_prefix("export ")
                .unwrap_or(name)
                .trim()
                .to_owned(),
            value,
        );
        rest = after;
    }
    variables
}

/// The quote, what it encloses, and the lines after it.
fn quoted(text: &str) -> Option<(char, &str, &str)> {
    let quote = text
        .chars()
        .next()
        .filter(|first| matches!(first, '"' | '\''))?;
    let body = &text[1..];
    let mut escaped = false;
    let end = body.find(|character| {
        let closes = character == quote && !escaped;
        escaped = character == '\\' && quote == '"' && !escaped;
        closes
    })?;
    Some((
        quote,
        &body[..end],
        body[end..].split_once('\n').map_or("", |(_, after)| after),
    ))
}

/// Replaces `$NAME` and `${NAME}` with earlier variables, and backslash escapes if asked.
fn expand(text: &str, escapes: bool, earlier: &Variables) -> String {
    let in_name = |character: &char| matches!(character, 'A'..='Z' | '0'..='9' | '_');
    let mut value = String::new();
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\\' if escapes || characters.peek() == Some(&'$') => {
                value.push(match characters.next() {
                    Some('n') => '\n',
                    Some('r') => '\r',
                    other => other.unwrap_or('\\'),
                })
            }
            '$' if characters
                .peek()
                .is_some_and(|next| *next == '{' || in_name(next)) =>
            {
                let braced = characters.next_if_eq(&'{').is_some();
                let name: String = std::iter::from_fn(|| characters.next_if(in_name)).collect();
                characters.next_if(|next| braced && *next == '}');
                value.push_str(earlier.get(&name).map_or("", String::as_str));
            }
            other => value.push(other),
        }
    }
    value
}
