//! A Deno process that is ready for a function, and belongs to no sandbox yet.

use std::env;
use std::io;

use emulator_platform::config::FunctionLimits;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout};

use crate::deno::{Deno, complaint, inline_module};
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
        let (mut command, files) = deno.command("run", imports.map.as_ref())?;
        let settings = json!({"memory": limits.memory, "usesNode": imports.uses_node});
        let code = format!(
            "const settings = {settings};\n{}\nawaitSandbox();",
            PRELUDES.concat()
        );
        // Deno 2.4 splits a `data:` URL at its comma if it is an argument. The file only imports
        // the code, since Deno keeps what it compiles under the module's name.
        let prelude = files.path().join("prelude.mjs");
        std::fs::write(&prelude, format!("import \"{}\";", inline_module(&code)))?;
        let heap =
            (limits.memory).map(|it| format!("--v8-flags=--max-old-space-size={}", it >> 20));
        let mut child = command
            .arg("--no-check")
            .args(PERMISSIONS)
            .arg(format!("--allow-write=/tmp,{}", env::temp_dir().display()))
            .args(heap)
            .arg("--preload")
            .arg(prelude)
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
