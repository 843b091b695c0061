//! A function's files and settings.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use emulator_platform::Config;

/// Deep enough for any project, and an end to a loop of links.
const MAX_DEPTH: usize = 12;

#[derive(Clone, Hash)]
pub struct Source {
    pub name: String,
    /// The project's `supabase/` folder.
    pub project: PathBuf,
    pub entrypoint: PathBuf,
    /// A `deno.json` or an import map.
    pub imports: Option<PathBuf>,
    pub verify_jwt: bool,
    /// Whether it relies on an `import_map.json` beside its entrypoint.
    pub has_old_import_map: bool,
    /// The files of secrets, from the project's folder. A later one overrides.
    pub env_files: Vec<String>,
}

impl Source {
    pub fn find(config: &Config, name: &str) -> Option<Self> {
        let is_slug = name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name
                .bytes()
                .all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b));
        let settings = config.functions.get(name);
        if !is_slug || settings.is_some_and(|settings| !settings.enabled) {
            return None;
        }
        let project = std::path::absolute(config.folder.directory()?).ok()?;
        let functions = project.join("functions");
        let entrypoint = match settings.and_then(|settings| settings.entrypoint.as_ref()) {
            Some(path) => project.join(path),
            // macOS and Windows would find `hello` for `Hello`, and miss its settings.
            None => {
                let mut folders = functions.read_dir().ok()?.flatten();
                (folders.find(|it| it.file_name() == name)?.path()).join("index.ts")
            }
        };
        let folder = entrypoint.is_file().then(|| entrypoint.parent())??;
        let flags = &config.edge_runtime.flags;
        let named = (flags.import_map.as_ref())
            .or(settings.and_then(|settings| settings.import_map.as_ref()));
        let imports = named.map(|path| project.join(path)).or_else(|| {
            let candidates = [folder, &functions].into_iter().flat_map(|folder| {
                ["deno.json", "deno.jsonc", "import_map.json"].map(|file| folder.join(file))
            });
            candidates.into_iter().find(|path| path.is_file())
        });
        Some(Self {
            name: name.into(),
            has_old_import_map: named.is_none()
                && folder != functions
                && imports == Some(folder.join("import_map.json")),
            project,
            imports,
            entrypoint,
            verify_jwt: !flags.no_verify_jwt && settings.is_none_or(|settings| settings.verify_jwt),
            env_files: match &flags.env_file {
                Some(file) => vec![file.clone()],
                None => vec!["functions/.env".into(), format!("functions/{name}/.env")],
            },
        })
    }

    pub fn folder(&self) -> &Path {
        self.entrypoint.parent().unwrap_or(&self.project)
    }

    /// Changes whenever a file that the function may import is edited. Looking on each call, and
    /// not watching, means that a call after a save never gets the old code.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.hash(&mut hasher);
        let functions = self.project.join("functions");
        let elsewhere = [self.folder()]
            .into_iter()
            .chain(self.imports.as_deref())
            .filter(|path| !path.starts_with(&functions));
        for path in elsewhere.chain([functions.as_path()]) {
            stamp(path, MAX_DEPTH, &mut hasher);
        }
        hasher.finish()
    }
}

fn stamp(path: &Path, depth: usize, hasher: &mut DefaultHasher) {
    let Ok(metadata) = path.metadata() else {
        return;
    };
    if metadata.is_file() {
        (path, metadata.len(), metadata.modified().ok()).hash(hasher);
    } else if depth > 0
        && let Ok(entries) = path.read_dir()
    {
        for entry in entries
            .flatten()
            .filter(|entry| !matches!(entry.file_name().to_str(), Some("node_modules" | ".git")))
        {
            stamp(&entry.path(), depth - 1, hasher);
        }
    }
}
