//! Full-text search.
//!
//! Text is cut into tokens (`tokens`), which a language turns into lexemes (`language`). Those
//! make a [`TsVector`], or with operators between them a [`TsQuery`] (`query_text`). `matching`
//! says whether one satisfies the other; `rank` and `headline` say how well, and where.

mod dictionary;
mod document;
mod functions;
mod headline;
mod language;
mod matching;
mod order;
mod query;
mod query_text;
mod rank;
mod tokens;

pub use dictionary::{Dictionary, Mapping, TOKEN_TYPES};
pub use document::TsVector;
pub(crate) use functions::register;
pub use language::UNACCENT_DICTIONARY;
pub(crate) use language::{configuration_name, configuration_oid, dictionary_name, dictionary_oid};
pub use query::TsQuery;
