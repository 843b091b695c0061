//! Builds the demo project, the demo's app and the console into the binary.
//!
//! A debug build reads the two pages from the checkout instead, so that changing them needs no
//! rebuild. A release build makes them with npm if they are missing, and without npm leaves them
//! out: the API is whole either way.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

const PAGES: [(&str, &str); 2] = [("app", "app/dist"), ("console", "emulator/console/dist")];

fn main() -> io::Result<()> {
    let crate_directory = Path::new(env!("CARGO_MANIFEST_DIR"));
    let root = crate_directory
        .ancestors()
        .nth(2)
        .unwrap_or(crate_directory);
    let output = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    let write = |name: &str, folder: String| fs::write(output.join(format!("{name}.rs")), folder);

    write("demo", embed(&root.join("fixtures/portfolio"))?)?;
    write("starter", embed(&crate_directory.join("template"))?)?;
    let release = env::var("PROFILE").is_ok_and(|profile| profile == "release");
    if release && has_usual_linker() {
        let script = crate_directory.join("hot-code.ld");
        println!("cargo::rerun-if-changed={}", script.display());
        println!("cargo::rustc-link-arg-bins=-T{}", script.display());
        // At a fixed address there are no pointers to adjust at each start, which takes 1 MB.
        // A static build keeps the flag that Rust gives it.
        if env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|it| it == "gnu")
            && !env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|it| it.contains("crt-static"))
        {
            println!("cargo::rustc-link-arg-bins=-no-pie");
        }
    }
    if release && PAGES.iter().any(|(_, path)| !root.join(path).exists()) {
        build_pages(root);
    }
    for (name, path) in PAGES {
        let path = root.join(path);
        write(
            name,
            if release {
                embed(&path)?
            } else {
                format!("Folder::Disk({path:?}.into())")
            },
        )?;
    }
    Ok(())
}

/// Whether the linker is Linux's default one, which takes the script of `scripts/hot-code.mjs`.
fn has_usual_linker() -> bool {
    let variable = |name| env::var(name).unwrap_or_default();
    variable("CARGO_CFG_TARGET_OS") == "linux"
        && variable("RUSTC_LINKER").is_empty()
        && !variable("CARGO_ENCODED_RUSTFLAGS").contains("link")
}

fn build_pages(root: &Path) {
    let npm = |arguments: &[&str]| {
        let mut command = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
        let status = command
            .args(arguments)
            .current_dir(root)
            .stdout(Stdio::null())
            .status();
        status.is_ok_and(|status| status.success())
    };
    let installed = root.join("node_modules").exists() || npm(&["ci", "--include=dev"]);
    if !(installed && npm(&["run", "build:pages"])) {
        println!(
            "cargo::warning=The app and the console are left out, as npm could not build them."
        );
    }
}

/// The Rust expression for a folder's files.
fn embed(directory: &Path) -> io::Result<String> {
    // Cargo would rebuild every time for a path that is missing, so watch where it would appear.
    let watched = directory
        .ancestors()
        .find(|path| path.exists())
        .unwrap_or(directory);
    println!("cargo::rerun-if-changed={}", watched.display());
    let mut entries = Vec::new();
    if directory.exists() {
        collect(directory, "", &mut entries)?;
    }
    entries.sort();
    Ok(format!("Folder::Embedded(&[{}])", entries.join(",\n")))
}

fn collect(directory: &Path, prefix: &str, entries: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(directory)? {
        let entry = entry?;
        let (path, file_name) = (entry.path(), entry.file_name());
        let name = format!("{prefix}{}", file_name.to_string_lossy());
        if file_name.as_encoded_bytes().starts_with(b".") {
            continue;
        } else if path.is_dir() {
            collect(&path, &format!("{name}/"), entries)?;
        } else {
            entries.push(format!("({name:?}, include_bytes!({path:?}))"));
        }
    }
    Ok(())
}
