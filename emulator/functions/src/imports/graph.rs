//! A function's modules as `deno info --json` gives them. Asking also fetches them.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value as Json;
use url::Url;

use crate::deno::{Deno, complaint};

/// No server can listen on port 0, so through this proxy Deno has only its cache.
const NOWHERE: &str = "http://127.0.0.1:0";

/// Where Deno may look for a module.
#[derive(Clone, Copy)]
pub enum Reach {
    Cache,
    /// The cache and the network, with a timeout for fetching.
    Network(Duration),
}

#[derive(Deserialize)]
pub struct Graph {
    pub roots: Vec<String>,
    pub modules: Vec<Module>,
    redirects: HashMap<String, String>,
}

#[derive(Deserialize)]
pub struct Module {
    pub specifier: String,
    pub error: Option<String>,
    #[serde(default)]
    pub dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Dependency {
    /// As it is written.
    pub specifier: String,
    /// None for `import type`, which is never loaded.
    pub code: Option<Resolution>,
    #[serde(default)]
    pub is_dynamic: bool,
}

#[derive(Deserialize)]
pub struct Resolution {
    /// After the import map.
    pub specifier: Option<String>,
    pub error: Option<String>,
    pub span: Span,
}

#[derive(Deserialize)]
pub struct Span {
    pub start: Position,
}

#[derive(Deserialize)]
pub struct Position {
    /// From 0.
    pub line: usize,
}

impl Graph {
    pub async fn read(deno: &Deno, map: Option<&Json>, reach: Reach) -> Result<Self, String> {
        let cannot = |error: std::io::Error| format!("Deno did not start: {error}");
        let (mut command, _files) = deno.command("info", map).map_err(cannot)?;
        // `deno info` takes the drive of a Windows path for the scheme of a URL.
        let entrypoint = Url::from_file_path(&deno.source.entrypoint)
            .map_err(|()| "The entrypoint's path is not absolute.")?;
        command.arg("--json").arg(entrypoint.as_str());
        if let Reach::Network(patience) = reach
            && let Ok(output) = tokio::time::timeout(patience, command.output()).await
        {
            return Self::parse(&output.map_err(cannot)?);
        }
        let proxies = ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"];
        command.envs(proxies.map(|name| (name, NOWHERE)));
        Self::parse(&command.env("NO_PROXY", "").output().await.map_err(cannot)?)
    }

    fn parse(output: &std::process::Output) -> Result<Self, String> {
        serde_json::from_slice(&output.stdout).map_err(|_| complaint(&output.stderr))
    }

    /// The project's own modules that the function loads. A file that it takes only types from is
    /// not among them.
    pub fn files(&self) -> Vec<&Module> {
        let is_file = |it: &Dependency| it.target().is_some_and(|it| it.starts_with("file:"));
        self.reached(self.roots.iter().map(String::as_str).collect(), is_file)
    }

    /// Why an import does not load, if it or a remote module that it needs does not.
    pub fn error_of<'a>(&'a self, import: &'a Resolution) -> Option<&'a str> {
        let Some(target) = import.specifier.as_deref() else {
            return import.error.as_deref();
        };
        let is_needed = |it: &Dependency| !it.is_dynamic && !target.starts_with("file:");
        let modules = self.reached(vec![target], is_needed);
        modules.into_iter().find_map(|it| it.error.as_deref())
    }

    fn reached<'a>(
        &'a self,
        mut next: Vec<&'a str>,
        follows: impl Fn(&Dependency) -> bool,
    ) -> Vec<&'a Module> {
        let by_name = self.modules.iter().map(|it| (it.specifier.as_str(), it));
        let by_name: HashMap<_, _> = by_name.collect();
        let (mut seen, mut modules) = (HashSet::new(), Vec::new());
        while let Some(name) = next.pop() {
            if !seen.insert(name) {
                continue;
            }
            next.extend(self.redirects.get(name).map(String::as_str));
            if let Some(&module) = by_name.get(name) {
                let followed = module.dependencies.iter().filter(|it| follows(it));
                next.extend(followed.filter_map(Dependency::target));
                modules.push(module);
            }
        }
        modules
    }
}

impl Dependency {
    /// The module that it loads.
    pub fn target(&self) -> Option<&str> {
        self.code.as_ref()?.specifier.as_deref()
    }
}
