//! `macaddr` and `macaddr8`, held as their normal text.

use crate::io::trim_space;
use crate::registry::Registry;
use crate::{Error, Result, Type, Value};

/// Reads pairs of hex digits, with any of the usual separators.
pub(crate) fn parse(text: &str, ty: Type) -> Result<Value> {
    let mut bytes = hex::decode(trim_space(text).replace([':', '-', '.'], "")).unwrap_or_default();
    match (bytes.len(), ty) {
        (6, Type::MACADDR) | (8, Type::MACADDR8) => {}
        (6, _) => drop(bytes.splice(3..3, [0xFF, 0xFE])),
        _ => return Err(Error::invalid_input(&ty.to_string(), text)),
    }
    Ok(bytes
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect::<Vec<_>>()
        .join(":")
        .into())
}

pub(crate) fn register(r: &mut Registry) {
    r.scalar(
        "trunc(macaddr) -> macaddr; trunc(macaddr8) -> macaddr8",
        |_, a| {
            let pairs = a[0].text()?.split(':').enumerate();
            Ok(pairs
                .map(|(at, pair)| if at < 3 { pair } else { "00" })
                .collect::<Vec<_>>()
                .join(":")
                .into())
        },
    );
}
