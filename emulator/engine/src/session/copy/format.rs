//! COPY's text and CSV formats.

use emulator_syntax::ast::NamedOption;
use emulator_types::{Error, Result, bail, error, memory};

use crate::outcome::Column;

/// The letters that stand for control characters after a backslash.
const ESCAPES: [(u8, u8); 6] = [
    (b'b', 8),
    (b'f', 12),
    (b'n', b'\n'),
    (b'r', b'\r'),
    (b't', b'\t'),
    (b'v', 11),
];

/// The options of a COPY.
pub(super) struct CopyFormat {
    csv: bool,
    pub(super) header: bool,
    delimiter: u8,
    null: String,
    quote: u8,
    escape: u8,
    // Lists of columns, with commas between them, or `*`.
    force_quote: String,
    force_null: String,
    force_not_null: String,
}

/// One field as it was read.
pub(super) struct Field {
    text: String,
    /// It was written exactly as the null marker is.
    is_null: bool,
}

fn lists(list: &str, column: &str) -> bool {
    list == "*" || list.split(',').any(|name| name == column)
}

impl Default for CopyFormat {
    /// The text format.
    fn default() -> Self {
        Self {
            csv: false,
            header: false,
            delimiter: b'\t',
            null: "\\N".to_owned(),
            quote: b'"',
            escape: b'"',
            force_quote: String::new(),
            force_null: String::new(),
            force_not_null: String::new(),
        }
    }
}

impl CopyFormat {
    pub(super) fn new(options: &[NamedOption]) -> Result<Self> {
        let named = |name: &str| options.iter().find(|option| option.name == name);
        let mut format = match named("format")
            .and_then(|option| option.value.as_deref())
            .unwrap_or("text")
        {
            "text" => Self::default(),
            "csv" => Self {
                csv: true,
                delimiter: b',',
                null: String::new(),
                ..Self::default()
            },
            "binary" => {
                return Err(Error::unsupported(
                    "COPY in binary format outside the Postgres port",
                ));
            }
            other => bail!(
                INVALID_PARAMETER_VALUE,
                "COPY format \"{other}\" not recognized"
            ),
        };
        for NamedOption { name, value } in options {
            let value = value.clone().unwrap_or_default();
            let character = || match value.as_bytes() {
                [byte] => Ok(*byte),
                _ => bail!(
                    FEATURE_NOT_SUPPORTED,
                    "COPY {name} must be a single one-byte character"
                ),
            };
            match name.as_str() {
                "format" | "freeze" => {}
                "encoding" if value.replace('-', "").eq_ignore_ascii_case("utf8") => {}
                "header" => format.header = !matches!(value.as_str(), "false" | "off" | "0"),
                "delimiter" => format.delimiter = character()?,
                "quote" => format.quote = character()?,
                "escape" => format.escape = character()?,
                "null" => format.null = value,
                "force_quote" => format.force_quote = value,
                "force_null" => format.force_null = value,
                "force_not_null" => format.force_not_null = value,
                "encoding" | "default" | "on_error" | "log_verbosity" => {
                    return Err(Error::unsupported(format!("the COPY option {name}")));
                }
                _ => bail!(SYNTAX_ERROR, "option \"{name}\" not recognized"),
            }
        }
        if named("escape").is_none() {
            format.escape = format.quote;
        }
        Ok(format)
    }

    /// The records of some data, up to its end or a line with only `\.`.
    pub(super) fn records<'a>(
        &'a self,
        data: &'a str,
    ) -> impl Iterator<Item = Result<Vec<Field>>> + 'a {
        let mut rest = data.as_bytes();
        std::iter::from_fn(move || {
            let at_end = matches!(rest, [] | [b'\\', b'.'] | [b'\\', b'.', b'\r' | b'\n', ..]);
            (!at_end).then(|| self.record(&mut rest))
        })
    }

    fn record(&self, rest: &mut &[u8]) -> Result<Vec<Field>> {
        let mut fields = Vec::new();
        loop {
            let start = *rest;
            let mut bytes = Vec::new();
            while let [byte, after @ ..] = *rest
                && !matches!(byte, b'\r' | b'\n')
                && *byte != self.delimiter
            {
                *rest = after;
                match *byte {
                    byte if self.csv && byte == self.quote => self.read_quoted(rest, &mut bytes)?,
                    b'\\' if !self.csv => bytes.push(read_escape(rest)),
                    byte => bytes.push(byte),
                }
            }
            let is_null = start[..start.len() - rest.len()] == *self.null.as_bytes();
            let text = String::from_utf8(bytes)
                .ok()
                .filter(|text| is_null || !text.contains('\0'));
            let text = text.ok_or_else(|| {
                error!(
                    CHARACTER_NOT_IN_REPERTOIRE,
                    "invalid byte sequence for encoding \"UTF8\""
                )
            })?;
            memory::push(&mut fields, Field { text, is_null })?;
            let separator = rest.split_off_first().copied();
            if separator == Some(b'\r') {
                *rest = rest.strip_prefix(b"\n").unwrap_or(rest);
            }
            if separator != Some(self.delimiter) {
                return Ok(fields);
            }
        }
    }

    fn read_quoted(&self, rest: &mut &[u8], bytes: &mut Vec<u8>) -> Result<()> {
        while let Some(&byte) = rest.split_off_first() {
            let escapes_next = byte == self.escape
                && rest
                    .first()
                    .is_some_and(|next| [self.quote, self.escape].contains(next));
            match byte {
                _ if escapes_next => bytes.extend(rest.split_off_first()),
                byte if byte == self.quote => return Ok(()),
                byte => bytes.push(byte),
            }
        }
        bail!(BAD_COPY_FILE_FORMAT, "unterminated CSV quoted field")
    }

    /// The text of a field of this column, or `None` for null.
    pub(super) fn value(&self, field: Field, column: &str) -> Option<String> {
        let is_null = match field.is_null {
            true => !lists(&self.force_not_null, column),
            false => field.text == self.null && lists(&self.force_null, column),
        };
        (!is_null).then_some(field.text)
    }

    /// One record, with its line end. `columns` names the fields, for `FORCE_QUOTE`.
    pub(super) fn line(
        &self,
        fields: impl Iterator<Item = Option<String>>,
        columns: Option<&[Column]>,
    ) -> String {
        let mut line = String::new();
        for (index, field) in fields.enumerate() {
            if index > 0 {
                line.push(self.delimiter.into());
            }
            let forced =
                || columns.is_some_and(|columns| lists(&self.force_quote, &columns[index].name));
            match field {
                None => line.push_str(&self.null),
                Some(text) if self.csv => self.write_csv(&text, forced(), &mut line),
                Some(text) => self.write_text(&text, &mut line),
            }
        }
        line + "\n"
    }

    fn write_text(&self, text: &str, line: &mut String) {
        for character in text.chars() {
            match ESCAPES
                .iter()
                .find(|(_, control)| char::from(*control) == character)
            {
                Some((letter, _)) => line.extend(['\\', char::from(*letter)]),
                None if character == '\\' || character == char::from(self.delimiter) => {
                    line.extend(['\\', character])
                }
                None => line.push(character),
            }
        }
    }

    fn write_csv(&self, text: &str, forced: bool, line: &mut String) {
        let [delimiter, quote, escape] = [self.delimiter, self.quote, self.escape].map(char::from);
        if !forced
            && text != self.null
            && text != "\\."
            && !text.contains([delimiter, quote, '\r', '\n'])
        {
            return line.push_str(text);
        }
        line.push(quote);
        for character in text.chars() {
            line.extend([quote, escape].contains(&character).then_some(escape));
            line.push(character);
        }
        line.push(quote);
    }
}

/// Reads what follows a backslash in the text format.
fn read_escape(rest: &mut &[u8]) -> u8 {
    let (radix, most) = match **rest {
        [b'0'..=b'7', ..] => (8, 3),
        [b'x', digit, ..] if digit.is_ascii_hexdigit() => {
            *rest = &rest[1..];
            (16, 2)
        }
        _ => {
            let letter = rest.split_off_first().copied().unwrap_or(b'\\');
            return ESCAPES
                .iter()
                .find(|(name, _)| *name == letter)
                .map_or(letter, |(_, control)| *control);
        }
    };
    let digits = rest
        .iter()
        .take(most)
        .map_while(|byte| char::from(*byte).to_digit(radix));
    let (value, length) = digits.fold((0, 0), |(value, length), digit| {
        (value * radix + digit, length + 1)
    });
    *rest = &rest[length..];
    value as u8
}
