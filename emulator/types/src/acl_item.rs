//! Reading an `aclitem`, which is held as its text: `grantee=privileges/grantor`.

use crate::{Env, Result, Type, Value, bail};

const LETTERS: &str = "arwdDxtXUCTcsAm";

/// Checks the letters and the roles. With no grantor, it is the first superuser.
pub(crate) fn parse(text: &str, env: &dyn Env) -> Result<Value> {
    let text = text.trim();
    let text = (["group ", "user "]
        .iter()
        .find_map(|word| text.strip_prefix(word)))
    .unwrap_or(text);
    let Some((grantee, rest)) = split_outside_quotes(text) else {
        bail!(INVALID_TEXT_REPRESENTATION, "missing \"=\" sign");
    };
    let (letters, grantor) = rest.split_once('/').unwrap_or((rest, "supabase_admin"));
    if !letters.chars().all(|it| it == '*' || LETTERS.contains(it)) {
        bail!(
            INVALID_TEXT_REPRESENTATION,
            "invalid mode character: must be one of \"{LETTERS}\""
        );
    }
    if grantor.is_empty() {
        bail!(
            INVALID_TEXT_REPRESENTATION,
            "a name must follow the \"/\" sign"
        );
    }
    for role in [grantee, grantor].into_iter().filter(|it| !it.is_empty()) {
        // Unlike in SQL, a name that has no quotes keeps its case.
        match role.starts_with('"') {
            true => env.reg_oid(Type::REGROLE, role)?,
            false => env.reg_oid(Type::REGROLE, &format!("\"{role}\""))?,
        };
    }
    let mut held = String::new();
    for letter in LETTERS.chars().filter(|it| letters.contains(*it)) {
        held.push(letter);
        held.extend(letters.contains(&format!("{letter}*")).then_some('*'));
    }
    Ok(format!("{grantee}={held}/{grantor}").into())
}

fn split_outside_quotes(text: &str) -> Option<(&str, &str)> {
    let mut signs = text.match_indices('=').map(|(at, _)| at);
    let at = signs.find(|at| text[..*at].matches('"').count().is_multiple_of(2))?;
    Some((&text[..at], &text[at + 1..]))
}
