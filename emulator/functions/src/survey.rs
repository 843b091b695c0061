//! The imports of all of a project's functions, for `functions cache` and `check`.

use std::collections::BTreeSet;

use emulator_platform::Config;
use futures_util::{Stream, StreamExt, stream};

use crate::deno::Deno;
use crate::failure::{Failure, NO_DENO};
use crate::imports::{Imports, Reach};
use crate::source::Source;

/// How many Deno processes run at once.
const AT_ONCE: usize = 4;

/// Why a function's imports are not known.
pub enum Unsurveyed {
    NoDeno(&'static str),
    Failed(String),
}

/// The functions that are turned on, in order.
pub fn names(config: &Config) -> Vec<String> {
    let folder = config.folder.directory().map(|it| it.join("functions"));
    let entries = folder.and_then(|it| it.read_dir().ok()).into_iter();
    let found = (entries.flatten().flatten()).filter_map(|it| it.file_name().into_string().ok());
    let names: BTreeSet<_> = found.chain(config.functions.keys().cloned()).collect();
    (names.into_iter())
        .filter(|name| Source::find(config, name).is_some())
        .collect()
}

/// Gives each function's imports, in order, and fetches them if it may. It runs none of their code.
pub fn survey(
    config: &Config,
    names: Vec<String>,
    reach: Reach,
) -> impl Stream<Item = (String, Result<Imports, Unsurveyed>)> {
    let sources = names.into_iter().filter_map(|it| Source::find(config, &it));
    let each = move |source: Source| async move {
        let name = source.name.clone();
        let imports = match Deno::find(config, source).await {
            Ok(deno) => Imports::resolve(&deno, reach)
                .await
                .map_err(Unsurveyed::Failed),
            Err(Failure::Boot(cause)) => Err(Unsurveyed::Failed(cause)),
            Err(_) => Err(Unsurveyed::NoDeno(NO_DENO)),
        };
        (name, imports)
    };
    stream::iter(sources).map(each).buffered(AT_ONCE)
}
