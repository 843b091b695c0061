//! Finding Deno, and the command that runs a function in it.

use std::env;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use emulator_platform::Call;
use emulator_platform::config::{Variables, parse_dotenv};
use emulator_platform::outbound::USER_AGENT_TAG;
use serde_json::json;
use tokio::process::Command;

use crate::failure::Failure;
use crate::source::Source;

/// What runs before the function, in order.
const PRELUDES: [&str; 3] = [
    include_str!("prelude.js"),
    include_str!("network.js"),
    include_str!("restrictions.js"),
];

/// What the edge runtime lets a function do, but for writing. It cannot start programs.
const PERMISSIONS: [&str; 6] = [
    "--allow-env",
    "--allow-import",
    "--allow-net",
    "--allow-read",
    "--allow-sys",
    "--no-prompt",
];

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

/// The function's secrets, and the variables that lead it back to the caller's sandbox.
pub fn variables(call: &Call, source: &Source) -> Result<Variables, Failure> {
    let mut variables: Variables = call
        .config
        .edge_runtime
        .secrets
        .iter()
        .map(|(name, value)| (name.to_uppercase(), value.clone()))
        .collect();
    for file in &source.env_files {
        let text = call.config.folder.read_text(file);
        let text = text.map_err(|problem| Failure::Boot(problem.to_string()))?;
        variables.extend(parse_dotenv(&text.unwrap_or_default()));
    }
    if let Some(settings) = call.config.functions.get(&source.name) {
        variables.extend(settings.env.clone());
    }
    // The Supabase CLI, too, lets no secret take one of these names.
    variables.retain(|name, _| !name.starts_with("SUPABASE_"));
    let keys = &call.keys;
    let tag = (call.sandbox.id.as_ref()).map(|id| format!("{USER_AGENT_TAG}{id}"));
    let ours = [
        ("SUPABASE_URL", call.api_url.to_string()),
        (
            "SUPABASE_DB_URL",
            emulator_platform::db_url(call.db_port, call.sandbox.id.as_deref()),
        ),
        ("SUPABASE_ANON_KEY", keys.anon_key.clone()),
        ("SUPABASE_SERVICE_ROLE_KEY", keys.service_role_key.clone()),
        (
            "SUPABASE_PUBLISHABLE_KEYS",
            json!({"default": keys.publishable_key}).to_string(),
        ),
        (
            "SUPABASE_SECRET_KEYS",
            json!({"default": keys.secret_key}).to_string(),
        ),
        ("SUPABASE_JWKS", keys.trusted_jwks().to_string()),
        ("SUPABASE_FUNCTION_SLUG", source.name.clone()),
        ("EMULATOR_CONFIGURED_PORT", call.config.api.port.to_string()),
        ("EMULATOR_USER_AGENT_TAG", tag.unwrap_or_default()),
    ];
    variables.extend(ours.map(|(name, value)| (name.to_owned(), value)));
    Ok(variables)
}

pub fn command(call: &Call, source: &Source, variables: &Variables) -> Result<Command, Failure> {
    let mut command = Command::new(
        locate(call.config.emulator.deno.as_deref(), &source.project).ok_or(Failure::NoDeno)?,
    );
    let is_inherited = |name: &str| {
        name.starts_with("DENO_")
            || INHERITED
                .iter()
                .any(|known| known.eq_ignore_ascii_case(name))
    };
    command
        .current_dir(source.folder())
        .env_clear()
        .envs([
            ("NO_COLOR", "1"),
            ("DENO_TLS_CA_STORE", "mozilla,system"),
            ("DENO_NO_UPDATE_CHECK", "1"),
            ("NO_PROXY", "127.0.0.1,localhost"),
        ])
        .envs(env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_inherited)))
        .envs(variables)
        .args(["run", "--no-check", "--no-lock", "--quiet"])
        .args(PERMISSIONS)
        .arg(format!("--allow-write=/tmp,{}", env::temp_dir().display()));
    // Nothing may be written to the project, and the app's package.json is not the function's.
    let has_packages = source.folder().join("node_modules").is_dir();
    let has_manifest = source.imports.is_none() && source.folder().join("package.json").is_file();
    if !has_packages {
        command.arg("--node-modules-dir=none");
    }
    if !has_packages && !has_manifest {
        command.env("DENO_NO_PACKAGE_JSON", "1");
    }
    match &source.imports {
        Some(path) if path.file_stem().is_some_and(|stem| stem == "deno") => {
            command.arg("--config").arg(path)
        }
        Some(path) => command.args(["--no-config", "--import-map"]).arg(path),
        None if has_manifest => &mut command,
        None => command.arg("--no-config"),
    };
    command
        .arg(format!(
            "--preload=data:text/javascript;base64,{}",
            BASE64_STANDARD.encode(PRELUDES.concat())
        ))
        .arg(&source.entrypoint);
    Ok(command)
}
