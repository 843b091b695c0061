//! How names in SQL become names in GraphQL.

pub fn is_valid(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name
            .chars()
            .all(|it| it == '_' || it.is_ascii_alphanumeric())
}

/// With inflection, `blog_post` becomes `BlogPost`.
pub fn of_type(name: &str, inflects: bool) -> String {
    if !inflects {
        return name.into();
    }
    let words = name.split_inclusive(|it: char| !it.is_alphanumeric());
    let capitalised: String = words.map(|it| recased(it, str::to_uppercase)).collect();
    capitalised.replace('_', "")
}

/// With inflection, `blog_post` becomes `blogPost`. Either way, it starts in lower case.
pub fn of_field(name: &str, inflects: bool) -> String {
    recased(&of_type(name, inflects), str::to_lowercase)
}

/// Changes the case of the first letter.
fn recased(word: &str, change: fn(&str) -> String) -> String {
    let (first, rest) = word.split_at(word.chars().next().map_or(0, char::len_utf8));
    change(first) + rest
}
