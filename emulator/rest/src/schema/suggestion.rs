//! The near name in "Perhaps you meant ...".

/// The least likeness for suggesting a table or function. It is high, so that guessing does not
/// list the schema.
pub const CLOSE: f64 = 0.75;
pub const LOOSE: f64 = 0.33;

/// The candidate most like `name`, if it is alike enough and shares a pair of letters with it.
pub fn closest<'a>(
    name: &str,
    candidates: impl Iterator<Item = &'a str>,
    least: f64,
) -> Option<&'a str> {
    const LONGEST_NAME: usize = 1024;
    let name = Some(name.to_lowercase()).filter(|name| name.len() <= LONGEST_NAME)?;
    let pairs = letter_pairs(&name);
    candidates
        .filter(|candidate| {
            letter_pairs(&candidate.to_lowercase())
                .iter()
                .any(|pair| pairs.contains(pair))
        })
        .map(|candidate| {
            (
                strsim::normalized_levenshtein(&name, &candidate.to_lowercase()),
                candidate,
            )
        })
        .filter(|(likeness, _)| *likeness >= least)
        .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1)))
        .map(|(_, candidate)| candidate)
}

fn letter_pairs(name: &str) -> Vec<(char, char)> {
    let letters = || {
        name.chars()
            .filter(|c| c.is_alphanumeric() || *c == ' ' || *c == ',')
    };
    std::iter::once('-')
        .chain(letters())
        .zip(letters().chain(['-']))
        .collect()
}
