//! Getting a function's imports into Deno's cache.
//!
//! Deno is asked for the function's [`Graph`]. If an import's host is out of reach and it has a
//! [`StandIn`], Deno is asked again with an import map that leads there. Deno takes one map and
//! applies it once, so ours also repeats what the project's own map did for each module.

mod graph;
mod stand_ins;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Value as Json, json};
use url::Url;

use crate::deno::Deno;
pub use graph::Reach;
use graph::{Dependency, Graph, Module};
use stand_ins::StandIn;

/// What came of a function's imports.
pub struct Imports {
    /// What the function must be run with, if anything stands in.
    pub(crate) map: Option<Json>,
    /// Whether it may use Node's HTTP modules.
    pub(crate) uses_node: bool,
    /// A sentence for each import that something stands in for.
    pub notices: Vec<String>,
    pub missing: Vec<Missing>,
}

/// An import that does not load.
pub struct Missing {
    pub specifier: String,
    pub file: PathBuf,
    pub line: usize,
    /// Deno's message, unless the import is only out of reach.
    pub error: Option<String>,
}

/// A host that answers "not found" is in reach, and Supabase too would fail on that import.
fn is_out_of_reach(error: &str) -> bool {
    error.starts_with("Failed loading ") || error.contains("Import '") && error.contains("' failed")
}

impl Imports {
    /// For a function that Deno gives no graph of. It may still run, as on Deno 2.4 without Node's
    /// types, and if not, running it says why.
    pub(crate) fn unknown() -> Self {
        Self {
            map: None,
            uses_node: true,
            notices: Vec::new(),
            missing: Vec::new(),
        }
    }

    pub(crate) async fn resolve(deno: &Deno, reach: Reach) -> Result<Self, String> {
        let graph = Graph::read(deno, None, reach).await?;
        let stand_ins: BTreeMap<&str, StandIn> = imports_of(&graph)
            .filter_map(|(_, import)| {
                let (target, error) = (import.target()?, graph.error_of(import.code.as_ref()?)?);
                Some((
                    target,
                    StandIn::of(target).filter(|_| is_out_of_reach(error))?,
                ))
            })
            .collect();
        let map = (!stand_ins.is_empty()).then(|| import_map(&graph, &stand_ins));
        let mended = match &map {
            Some(map) => Some(Graph::read(deno, Some(map), reach).await?),
            None => None,
        };
        let loaded = mended.as_ref().unwrap_or(&graph);
        let is_root = |module: &&Module| loaded.roots.contains(&module.specifier);
        if let Some(error) = (loaded.modules.iter().filter(is_root)).find_map(|it| it.error.clone())
        {
            return Err(error);
        }
        let missing: Vec<_> = missing(loaded, &graph).collect();
        let notices = (stand_ins.iter())
            .filter(|(target, _)| !missing.iter().any(|it| it.specifier == **target))
            .map(|(target, it)| format!("{target} is out of reach, so {} stands in.", it.name));
        let is_node = |name: &str| name.starts_with("npm:") || name.starts_with("node:http");
        let mut dependencies = loaded.modules.iter().flat_map(|it| &it.dependencies);
        Ok(Self {
            map,
            uses_node: dependencies.any(|it| {
                it.target()
                    .is_some_and(|it| is_node(it) || it.contains("/node_modules/"))
            }),
            notices: notices.collect(),
            missing,
        })
    }
}

/// Each import in the project's own files.
fn imports_of(graph: &Graph) -> impl Iterator<Item = (&Module, &Dependency)> {
    let files = graph.files().into_iter();
    files.flat_map(|file| file.dependencies.iter().map(move |import| (file, import)))
}

/// The imports that do not load, under the names that they had before anything stood in.
fn missing<'a>(loaded: &'a Graph, original: &'a Graph) -> impl Iterator<Item = Missing> + 'a {
    imports_of(loaded).filter_map(|(file, import)| {
        let code = import.code.as_ref()?;
        let error = loaded.error_of(code)?;
        let before = imports_of(original)
            .find(|(it, its)| it.specifier == file.specifier && its.specifier == import.specifier);
        let name = before.and_then(|(_, it)| it.target());
        Some(Missing {
            specifier: name.unwrap_or(&import.specifier).to_owned(),
            file: Url::parse(&file.specifier).ok()?.to_file_path().ok()?,
            line: code.span.start.line + 1,
            error: (error.lines().next().map(str::to_owned)).filter(|_| !is_out_of_reach(error)),
        })
    })
}

/// A scope for each module, with the imports that lead elsewhere than they say.
fn import_map(graph: &Graph, stand_ins: &BTreeMap<&str, StandIn>) -> Json {
    let scope = |module: &Module| -> BTreeMap<String, String> {
        let entry = |import: &Dependency| {
            let (written, target) = (&import.specifier, import.target()?);
            let target = stand_ins.get(target).map_or(target, |it| &it.specifier);
            let key = match written.starts_with(['.', '/']) {
                true => Url::parse(&module.specifier)
                    .ok()?
                    .join(written)
                    .ok()?
                    .into(),
                false => written.clone(),
            };
            (key != target).then(|| (key, target.to_owned()))
        };
        module.dependencies.iter().filter_map(entry).collect()
    };
    let scopes = graph.modules.iter().map(|it| (&it.specifier, scope(it)));
    let scopes: BTreeMap<_, _> = scopes.filter(|(_, it)| !it.is_empty()).collect();
    json!({"imports": {}, "scopes": scopes})
}
