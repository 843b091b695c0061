//! TypeScript types, laid out as Prettier does at 80 columns without semicolons.

const WIDTH: usize = 80;

#[derive(Clone, PartialEq)]
pub enum Ts {
    Text(String),
    /// An object type that is always spread over lines.
    Block(Vec<Member>),
    /// An object type that stays on one line if it fits.
    Inline(Vec<Member>),
    /// An object value, whose members end in commas.
    Value(Vec<Member>),
    Union(Vec<Ts>),
    Tuple(Vec<Ts>),
    /// A type with text after it, such as `[]`.
    Suffixed(Box<Ts>, String),
}

#[derive(Clone, PartialEq)]
pub struct Member {
    /// As it is written, with its quotes and question mark.
    pub key: String,
    pub value: Ts,
}

/// In whichever quotes need fewer escapes.
pub fn quoted(text: &str) -> String {
    let json = serde_json::Value::from(text).to_string();
    if text.matches('"').count() <= text.matches('\'').count() {
        return json;
    }
    format!(
        "'{}'",
        json[1..json.len() - 1]
            .replace("\\\"", "\"")
            .replace('\'', "\\'")
    )
}

impl Member {
    pub fn new(name: &str, value: impl Into<Ts>) -> Self {
        let plain = !name.is_empty()
            && !name.starts_with(|c: char| c.is_numeric())
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || c == '_' || c == '$');
        Self {
            key: if plain { name.into() } else { quoted(name) },
            value: value.into(),
        }
    }

    pub fn optional(mut self, optional: bool) -> Self {
        self.key.extend(optional.then_some('?'));
        self
    }
}

impl From<&str> for Ts {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<bool> for Ts {
    fn from(value: bool) -> Self {
        Self::Text(value.to_string())
    }
}

impl Ts {
    pub fn string(text: &str) -> Self {
        Self::Text(quoted(text))
    }

    pub fn union(mut choices: Vec<Self>) -> Self {
        match choices.len() {
            0 => "never".into(),
            1 => choices.remove(0),
            _ => Self::Union(choices),
        }
    }

    pub fn array(self) -> Self {
        Self::Suffixed(self.into(), "[]".into())
    }

    pub fn or_null(self) -> Self {
        match self {
            Self::Text(text) if text == "unknown" => Self::Text(text),
            Self::Union(choices) => Self::Union([choices, vec!["null".into()]].concat()),
            other => Self::Union(vec![other, "null".into()]),
        }
    }

    /// `None` if it cannot stand on one line.
    fn flat(&self) -> Option<String> {
        let joined = |parts: &[Self], separator| {
            Some(
                parts
                    .iter()
                    .map(Self::flat)
                    .collect::<Option<Vec<_>>>()?
                    .join(separator),
            )
        };
        Some(match self {
            Self::Text(text) => text.clone(),
            Self::Block(members) | Self::Value(members) => {
                members.is_empty().then(|| "{}".to_owned())?
            }
            Self::Inline(members) => {
                let flat =
                    |member: &Member| Some(format!("{}: {}", member.key, member.value.flat()?));
                format!(
                    "{{ {} }}",
                    members
                        .iter()
                        .map(flat)
                        .collect::<Option<Vec<_>>>()?
                        .join("; ")
                )
            }
            Self::Union(choices) => joined(choices, " | ")?,
            Self::Tuple(elements) => format!("[{}]", joined(elements, ", ")?),
            Self::Suffixed(inner, suffix) if matches!(**inner, Self::Union(_)) => {
                format!("({}){suffix}", inner.flat()?)
            }
            Self::Suffixed(inner, suffix) => inner.flat()? + suffix,
        })
    }

    /// Appends it to the last line of `out`, which is indented by `indent`, and then `after`.
    pub fn write(&self, out: &mut String, indent: usize, after: &str) {
        let column = out.chars().rev().take_while(|c| *c != '\n').count();
        let fits = |flat: &String| {
            matches!(self, Self::Text(_))
                || column + flat.chars().count() + after.chars().count() <= WIDTH
        };
        if let Some(flat) = self.flat().filter(fits) {
            return out.push_str(&(flat + after));
        }
        let inner = indent + 2;
        match self {
            Self::Text(_) => {}
            Self::Block(members) | Self::Inline(members) | Self::Value(members) => {
                out.push('{');
                for Member { key, value } in members {
                    new_line(out, inner, &format!("{key}: "));
                    value.write(
                        out,
                        inner,
                        if matches!(self, Self::Value(_)) {
                            ","
                        } else {
                            ""
                        },
                    );
                }
                new_line(out, indent, "}");
            }
            Self::Tuple(elements) => {
                out.push('[');
                for element in elements {
                    new_line(out, inner, "");
                    element.write(out, inner, ",");
                }
                new_line(out, indent, "]");
            }
            Self::Union(choices) => match &choices[..] {
                [object @ Self::Block(_), Self::Text(null)] if null == "null" => {
                    object.write(out, indent, " | null")
                }
                _ => {
                    for choice in choices {
                        new_line(out, inner, "| ");
                        choice.write(out, inner + 2, "");
                    }
                }
            },
            Self::Suffixed(union, suffix) if matches!(**union, Self::Union(_)) => {
                out.push('(');
                union.write(out, indent, "");
                new_line(out, indent, &format!("){suffix}"));
            }
            Self::Suffixed(ty, suffix) => ty.write(out, indent, suffix),
        }
        out.push_str(after);
    }
}

fn new_line(out: &mut String, indent: usize, text: &str) {
    out.truncate(out.trim_end_matches(' ').len());
    out.push('\n');
    out.extend(std::iter::repeat_n(' ', indent));
    out.push_str(text);
}
