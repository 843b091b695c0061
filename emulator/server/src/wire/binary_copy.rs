//! COPY's binary format. Rows that come in are handed to the engine in its text format.

use bytes::{Buf, BufMut, Bytes, BytesMut};
use emulator_engine::{Outcome, Session};
use emulator_syntax::ast::CopyStatement;
use emulator_types::{BareEnv, Result, Type, bail, error, print};

use super::binary;

/// The signature, no flags, and an empty extension area.
const HEADER: &[u8; 19] = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0";
const SIGNATURE_LENGTH: usize = 11;
const END: i16 = -1;

/// The same statement in the text format, if this one is in the binary format.
pub fn as_text(copy: &CopyStatement) -> Result<Option<CopyStatement>> {
    let is_binary = |name: &str, value: Option<&str>| name == "format" && value == Some("binary");
    let Some(at) = copy
        .options
        .iter()
        .position(|it| is_binary(&it.name, it.value.as_deref()))
    else {
        return Ok(None);
    };
    let mut text = copy.clone();
    text.options.remove(at);
    for option in &text.options {
        let name = option.name.to_uppercase();
        match option.name.as_str() {
            "format" => bail!(SYNTAX_ERROR, "conflicting or redundant options"),
            "delimiter" | "null" | "default" => {
                bail!(SYNTAX_ERROR, "cannot specify {name} in BINARY mode")
            }
            "header" if matches!(option.value.as_deref(), Some("false" | "off" | "0")) => {}
            "header" => bail!(
                FEATURE_NOT_SUPPORTED,
                "cannot specify HEADER in BINARY mode"
            ),
            "on_error" if option.value.as_deref() != Some("stop") => {
                bail!(SYNTAX_ERROR, "only ON_ERROR STOP is allowed in BINARY mode")
            }
            "quote" | "escape" | "force_quote" | "force_null" | "force_not_null" => {
                bail!(FEATURE_NOT_SUPPORTED, "COPY {name} requires CSV mode")
            }
            _ => {}
        }
    }
    Ok(Some(text))
}

/// The messages of `COPY ... TO`: one for each row, of which the first has the header, and the end.
pub fn write(outcome: &Outcome, session: &Session) -> Result<Vec<Bytes>> {
    let (mut out, mut messages) = (BytesMut::from(&HEADER[..]), Vec::new());
    for row in &outcome.rows {
        out.put_i16(row.len() as i16);
        for (value, column) in row.iter().zip(&*outcome.columns) {
            binary::write_field(value, column.ty, session, &mut out)?;
        }
        messages.push(out.split().freeze());
    }
    out.put_i16(END);
    messages.push(out.freeze());
    Ok(messages)
}

fn skip_header(data: &mut &[u8]) -> Result<()> {
    let bad = |what: &str| error!(BAD_COPY_FILE_FORMAT, "invalid COPY file header ({what})");
    if data.split_off(..SIGNATURE_LENGTH) != Some(&HEADER[..SIGNATURE_LENGTH]) {
        bail!(BAD_COPY_FILE_FORMAT, "COPY file signature not recognized");
    }
    match data.try_get_u32().map_err(|_| bad("missing flags"))? >> 16 {
        0 => {}
        flags if flags & 1 == 1 => return Err(bad("WITH OIDS")),
        _ => bail!(
            BAD_COPY_FILE_FORMAT,
            "unrecognized critical flags in COPY file header"
        ),
    }
    let length = data.try_get_u32().map_err(|_| bad("missing length"))?;
    data.split_off(..length as usize)
        .map(drop)
        .ok_or_else(|| bad("wrong length"))
}

/// The data of `COPY ... FROM`, as lines of text.
pub fn read(mut data: &[u8], types: &[Type], session: &Session) -> Result<String> {
    skip_header(&mut data)?;
    let cut_short = || error!(BAD_COPY_FILE_FORMAT, "unexpected EOF in COPY data");
    let mut text = String::new();
    while let Ok(count) = data.try_get_i16() {
        match count {
            END if data.is_empty() => break,
            END => bail!(BAD_COPY_FILE_FORMAT, "received copy data after EOF marker"),
            _ if usize::try_from(count) != Ok(types.len()) => bail!(
                BAD_COPY_FILE_FORMAT,
                "row field count is {count}, expected {}",
                types.len()
            ),
            _ => {}
        }
        let mut fields = Vec::with_capacity(types.len());
        for ty in types {
            let bytes = match data.try_get_i32().map_err(|_| cut_short())? {
                -1 => {
                    fields.push("\\N".to_owned());
                    continue;
                }
                ..0 => bail!(BAD_COPY_FILE_FORMAT, "invalid field size"),
                length => data.split_off(..length as usize).ok_or_else(cut_short)?,
            };
            let value = binary::read(bytes, session.catalog().base_type(*ty, -1).0, session)
                .map_err(|mut error| {
                    error.message = error.message.replace(" in bind parameter", "");
                    error
                })?;
            // The session's settings could round a float, or print a date that reads back as another.
            fields.push(
                print(&value, &BareEnv)
                    .replace('\\', "\\\\")
                    .replace('\t', "\\t")
                    .replace('\n', "\\n")
                    .replace('\r', "\\r"),
            );
        }
        text += &fields.join("\t");
        text.push('\n');
        emulator_platform::check_result_size(text.len())?;
    }
    Ok(text)
}
