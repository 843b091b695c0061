//! Finding Deno and its cache, and what every command for a function has in common.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use emulator_platform::Config;
use emulator_platform::config::Variables;
use serde_json::Value as Json;
use tempfile::TempDir;
use tokio::process::Command;
use tokio::sync::Mutex;

use crate::failure::Failure;
use crate::source::Source;
use crate::variables;

/// What Deno needs of our environment to find its cache and registries. A function sees no more.
const INHERITED: [&str; 13] = [
    "PATH",
    "HOME",
    "TMPDIR",
    "TEMP",
    "XDG_CACHE_HOME",
    "SYSTEMROOT",
    "USERPROFILE",
    "LOCALAPPDATA",
    "NPM_CONFIG_REGISTRY",
    "JSR_URL",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "SSL_CERT_FILE",
];

/// The executable behind each path that has been found.
static EXECUTABLES: Mutex<BTreeMap<PathBuf, PathBuf>> = Mutex::const_new(BTreeMap::new());

/// Deno, as it is set up for one function.
#[derive(Clone, Hash)]
pub struct Deno {
    program: PathBuf,
    cache: Option<PathBuf>,
    secrets: Variables,
    pub source: Source,
}

/// Where `functions cache` stores the imports of the project in a `supabase/` folder.
pub fn cache_folder(project: &Path) -> PathBuf {
    match env::var_os("DENO_DIR").filter(|it| !it.is_empty()) {
        Some(folder) => std::path::absolute(&folder).unwrap_or(folder.into()),
        None => (project.parent().unwrap_or(project)).join(".emulator/deno"),
    }
}

/// The setting if there is one, else the nearest `node_modules`, else `PATH`.
fn locate(setting: Option<&str>, project: &Path) -> Option<PathBuf> {
    if let Some(path) = setting {
        return Some(project.join(path)).filter(|path| path.is_file());
    }
    let here = env::current_dir().unwrap_or_default();
    let packages = project
        .ancestors()
        .chain(here.ancestors())
        .flat_map(|folder| ["deno", ".bin"].map(|inner| folder.join("node_modules").join(inner)));
    let path = env::var_os("PATH").unwrap_or_default();
    let program = format!("deno{}", env::consts::EXE_SUFFIX);
    packages
        .chain(env::split_paths(&path))
        .map(|folder| folder.join(&program))
        .find(|path| path.is_file())
}

/// npm's `deno` may be a launcher. Measuring or ending that would miss the function.
async fn executable(found: PathBuf) -> PathBuf {
    let mut known = EXECUTABLES.lock().await;
    if let Some(program) = known.get(&found).filter(|it| it.is_file()) {
        return program.clone();
    }
    let asked = Command::new(&found)
        .args(["eval", "--no-config", "console.log(Deno.execPath())"])
        .env("DENO_NO_UPDATE_CHECK", "1")
        .env("DENO_NO_PACKAGE_JSON", "1")
        .kill_on_drop(true)
        .output()
        .await;
    let told = asked.map(|it| PathBuf::from(String::from_utf8_lossy(&it.stdout).trim()));
    let program = told.ok().filter(|it| it.is_file()).unwrap_or(found.clone());
    known.insert(found, program.clone());
    program
}

impl Deno {
    pub async fn find(config: &Config, source: Source) -> Result<Self, Failure> {
        let found = locate(config.emulator.deno.as_deref(), &source.project);
        let is_named = env::var_os("DENO_DIR").is_some_and(|it| !it.is_empty());
        Ok(Self {
            program: executable(found.ok_or(Failure::NoDeno)?).await,
            cache: Some(cache_folder(&source.project)).filter(|it| is_named || it.is_dir()),
            secrets: variables::secrets(config, &source)?,
            source,
        })
    }

    /// A subcommand with the function's settings, or with `map` in place of its import map. The
    /// folder holds files that Deno reads as it starts.
    pub fn command(&self, name: &str, map: Option<&Json>) -> std::io::Result<(Command, TempDir)> {
        let source = &self.source;
        let is_inherited = |name: &str| {
            name.starts_with("DENO_") || INHERITED.iter().any(|it| it.eq_ignore_ascii_case(name))
        };
        let direct = env::var("NO_PROXY").or(env::var("no_proxy"));
        let direct = format!("127.0.0.1,localhost,{}", direct.unwrap_or_default());
        let mut command = Command::new(&self.program);
        command
            .current_dir(source.folder())
            .env_clear()
            .envs([
                ("NO_COLOR", "1"),
                ("DENO_TLS_CA_STORE", "mozilla,system"),
                ("DENO_NO_UPDATE_CHECK", "1"),
                ("NO_PROXY", direct.trim_end_matches(',')),
            ])
            .envs(env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_inherited)))
            .envs(self.cache.iter().map(|folder| ("DENO_DIR", folder)))
            .envs(&self.secrets)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .args([name, "--no-lock", "--quiet", "--allow-import"]);
        // Nothing may be written to the project, and the app's package.json is not the function's.
        let has_packages = source.folder().join("node_modules").is_dir();
        let has_manifest =
            source.imports.is_none() && source.folder().join("package.json").is_file();
        if !has_packages {
            command.arg("--node-modules-dir=none");
        }
        if !has_packages && !has_manifest {
            command.env("DENO_NO_PACKAGE_JSON", "1");
        }
        let is_config = |path: &&PathBuf| path.file_stem().is_some_and(|stem| stem == "deno");
        let config = source.imports.as_ref().filter(is_config);
        match config {
            Some(path) => command.arg("--config").arg(path),
            None if has_manifest => &mut command,
            None => command.arg("--no-config"),
        };
        let files = tempfile::Builder::new().prefix("emulator-").tempdir()?;
        if let Some(map) = map {
            let path = files.path().join("imports.json");
            std::fs::write(&path, map.to_string())?;
            command.arg("--import-map").arg(path);
        } else if let (Some(path), None) = (&source.imports, config) {
            command.arg("--import-map").arg(path);
        }
        Ok((command, files))
    }
}

/// The line in which Deno says why it failed.
pub fn complaint(errors: &[u8]) -> String {
    let text = String::from_utf8_lossy(errors);
    let line = text.lines().find(|line| line.starts_with("error"));
    line.unwrap_or("Deno ended without saying why.").to_owned()
}
