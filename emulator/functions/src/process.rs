//! A Deno process that is ready for a function, and belongs to no sandbox yet.

use std::env;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::PathBuf;

use emulator_platform::config::FunctionLimits;
use serde_json::json;
use tempfile::NamedTempFile;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout};

use crate::deno::{Deno, complaint};
use crate::imports::Imports;

/// What runs before the function, in order, as one module.
const PRELUDES: [&str; 6] = [
    include_str!("prelude/emulator.js"),
    include_str!("prelude/clock.js"),
    include_str!("prelude/serving.js"),
    include_str!("prelude/network.js"),
    include_str!("prelude/node.js"),
    include_str!("prelude/restrictions.js"),
];

/// What the edge runtime lets a function do, but for writing. It cannot start programs.
const PERMISSIONS: [&str; 5] = [
    "--allow-env",
    "--allow-net",
    "--allow-read",
    "--allow-sys",
    "--no-prompt",
];

/// It has run none of the function's code. Dropping it ends it.
pub struct Process {
    pub child: Child,
    pub input: ChildStdin,
    pub output: BufReader<ChildStdout>,
    pub errors: ChildStderr,
}

impl Process {
    /// Starts Deno, and waits until the prelude asks for a sandbox.
    pub async fn start(deno: &Deno, imports: &Imports, limits: FunctionLimits) -> io::Result<Self> {
        let (mut command, _files) = deno.command("run", imports.map.as_ref())?;
        let settings = json!({"memory": limits.memory, "usesNode": imports.uses_node});
        let code = format!(
            "const settings = {settings};\n{}\nawaitSandbox();",
            PRELUDES.concat()
        );
        let heap =
            (limits.memory).map(|it| format!("--v8-flags=--max-old-space-size={}", it >> 20));
        let mut child = command
            .arg("--no-check")
            .args(PERMISSIONS)
            .arg(format!("--allow-write=/tmp,{}", env::temp_dir().display()))
            .args(heap)
            .arg("--preload")
            .arg(prelude_file(&code)?)
            .arg(&deno.source.entrypoint)
            .spawn()?;
        let unreadable = || io::Error::other("its output cannot be read");
        let mut output = BufReader::new(child.stdout.take().ok_or_else(unreadable)?);
        if output.read_line(&mut String::new()).await? == 0 {
            let ended = child.wait_with_output().await?;
            return Err(io::Error::other(complaint(&ended.stderr)));
        }
        Ok(Self {
            input: child.stdin.take().ok_or_else(unreadable)?,
            errors: child.stderr.take().ok_or_else(unreadable)?,
            output,
            child,
        })
    }
}

/// Writes the prelude, since Deno 2.4 splits a `data:` URL at its comma if it is an argument. Deno
/// caches a module under its name for good, so the same code always gets the same name. The folder
/// may be shared, so a file that is there already is replaced and never trusted.
fn prelude_file(code: &str) -> io::Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    (code, env::home_dir(), env::var_os("USER")).hash(&mut hasher);
    let path = env::temp_dir().join(format!("emulator-prelude-{:x}.mjs", hasher.finish()));
    let mut file = NamedTempFile::new()?;
    file.write_all(code.as_bytes())?;
    file.persist(&path)?;
    Ok(path)
}
