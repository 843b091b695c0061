//! What can take the place of an import whose host is out of reach.

use base64::prelude::{BASE64_STANDARD, Engine};
use url::Url;

/// Packages that their makers publish on npm too. A name on JSR or deno.land may be a stranger's
/// on npm, so no other is looked for there.
const FROM_JSR: [(&str, &str); 4] = [
    ("@hono/hono", "hono"),
    ("@openai/openai", "openai"),
    ("@panva/jose", "jose"),
    ("@zod/zod", "zod"),
];
const SUPABASE_SCOPE: &str = "@supabase/";
/// The name on deno.land/x, its main module there, and the name on npm.
const FROM_DENO_LAND: [(&str, &str, &str); 5] = [
    ("hono", "mod.ts", "hono"),
    ("jose", "index.ts", "jose"),
    ("openai", "mod.ts", "openai"),
    ("postgresjs", "mod.js", "postgres"),
    ("zod", "mod.ts", "zod"),
];

pub struct StandIn {
    pub specifier: String,
    /// What the log calls it.
    pub name: String,
}

/// The parts of `@scope/name@version/path`.
struct Package<'a> {
    name: &'a str,
    version: Option<&'a str>,
    path: &'a str,
}

impl<'a> Package<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let slashes = usize::from(text.starts_with('@'));
        let end = text.match_indices('/').nth(slashes);
        let (head, path) = text.split_at(end.map_or(text.len(), |(at, _)| at));
        let (name, version) = match head.rsplit_once('@').filter(|(name, _)| !name.is_empty()) {
            Some((name, version)) => (name, Some(version.trim_start_matches('v'))),
            None => (head, None),
        };
        let path = path.trim_matches('/');
        (!name.is_empty()).then_some(Self {
            name,
            version,
            path,
        })
    }

    fn on_npm(&self, name: &str, path: &str) -> StandIn {
        let version = self.version.map(|it| format!("@{it}").replace("%5E", "^"));
        let path = Some(format!("/{path}")).filter(|_| !path.is_empty());
        let (version, path) = (version.unwrap_or_default(), path.unwrap_or_default());
        StandIn::module(format!("npm:{name}{version}{path}"))
    }
}

impl StandIn {
    pub fn of(specifier: &str) -> Option<Self> {
        let url = Url::parse(specifier).ok()?;
        let path = url.path().trim_start_matches('/');
        if [".d.ts", ".d.mts", ".d.cts"]
            .iter()
            .any(|it| path.ends_with(it))
        {
            return Some(Self::empty()).filter(|_| matches!(url.scheme(), "https" | "jsr"));
        }
        match (url.scheme(), url.host_str()) {
            ("jsr", _) => Self::of_jsr(path),
            ("https", Some("esm.sh")) => Self::of_esm_sh(path),
            ("https", Some("esm.run" | "cdn.skypack.dev")) => Self::of_npm(path),
            ("https", Some("cdn.jsdelivr.net")) => {
                Self::of_npm(path.strip_prefix("npm/")?.strip_suffix("/+esm")?)
            }
            ("https", Some("deno.land")) => Self::of_deno_land(path),
            _ => None,
        }
    }

    fn module(specifier: String) -> Self {
        let name = specifier.clone();
        Self { specifier, name }
    }

    fn ours(code: &str) -> Self {
        Self {
            specifier: inline_module(code),
            name: "the emulator's own".into(),
        }
    }

    fn empty() -> Self {
        Self {
            specifier: inline_module("export {};"),
            name: "an empty module".into(),
        }
    }

    fn of_npm(path: &str) -> Option<Self> {
        let package = Package::parse(path)?;
        Some(package.on_npm(package.name, package.path))
    }

    /// A path there may start with the number of a build, and have options after `&`.
    fn of_esm_sh(path: &str) -> Option<Self> {
        let is_build = |it: &str| {
            it.strip_prefix('v')
                .is_some_and(|it| it.parse::<u16>().is_ok())
        };
        match path.split_once('/') {
            Some(("jsr", rest)) => Self::of_jsr(rest),
            Some(("gh" | "pr" | "node", _)) => None,
            Some((first, rest)) if first == "stable" || is_build(first) => Self::of_esm_sh(rest),
            _ => Self::of_npm(path.trim_start_matches('*').split('&').next()?),
        }
    }

    fn of_jsr(path: &str) -> Option<Self> {
        let package = Package::parse(path)?;
        let name = match (package.name, package.path) {
            ("@std/encoding", "base64") => return Some(Self::base64(None)),
            (name, _) if name.starts_with(SUPABASE_SCOPE) => name,
            (name, _) => FROM_JSR.iter().find(|(known, _)| *known == name)?.1,
        };
        Some(package.on_npm(name, package.path))
    }

    fn of_deno_land(path: &str) -> Option<Self> {
        let package = Package::parse(path.strip_prefix("x/").unwrap_or(path))?;
        match (package.name, package.path) {
            ("std", _) => Self::of_std(&package),
            // It only defines `XMLHttpRequest`, for libraries that have long since used `fetch`.
            ("xhr", "mod.ts") => Some(Self::empty()),
            wanted => {
                let known = FROM_DENO_LAND.iter().find(|it| (it.0, it.1) == wanted)?;
                Some(package.on_npm(known.2, ""))
            }
        }
    }

    /// Every version of the standard library on deno.land is 0.N, and the last is 0.224.
    fn of_std(package: &Package) -> Option<Self> {
        let minor: u16 = (package
            .version
            .unwrap_or("0.224")
            .split('.')
            .nth(1)?
            .parse())
        .ok()?;
        match package.path.strip_suffix(".ts")? {
            "http/server" if minor >= 114 => Some(Self::ours(include_str!("serve.js"))),
            "encoding/base64" => Some(Self::base64(Some(minor))),
            path if minor <= 177 => Some(Self::module(format!(
                "node:{}",
                path.strip_prefix("node/")?
            ))),
            _ => None,
        }
    }

    /// Each version exports only the names that it has.
    fn base64(minor: Option<u16>) -> Self {
        let older = "encodeBase64 as encode, decodeBase64 as decode";
        let names = match minor {
            Some(..203) => older.to_owned(),
            Some(203..210) => format!("{older}, encodeBase64, decodeBase64"),
            _ => "encodeBase64, decodeBase64".to_owned(),
        };
        let module = inline_module(include_str!("base64.js"));
        Self::ours(&format!("export {{ {names} }} from \"{module}\";"))
    }
}

/// A module that needs no file.
fn inline_module(code: &str) -> String {
    format!(
        "data:text/javascript;base64,{}",
        BASE64_STANDARD.encode(code)
    )
}

#[cfg(test)]
mod tests {
    use super::StandIn;

    #[test]
    fn each_spelling_of_an_import_finds_its_package_or_none() {
        let cases = "
            https://esm.sh/stripe@11.1.0?target=deno npm:stripe@11.1.0
            https://esm.sh/v132/@a/b@^2/c/d.js npm:@a/b@^2/c/d.js
            https://esm.sh/*a@1&dev npm:a@1
            https://esm.sh/@a/b npm:@a/b
            https://esm.sh/jsr/@panva/jose@6 npm:jose@6
            https://cdn.jsdelivr.net/npm/@a/b@2/+esm npm:@a/b@2
            jsr:/@hono/hono@4/cors npm:hono@4/cors
            jsr:@supabase/supabase-js@2 npm:@supabase/supabase-js@2
            https://deno.land/x/zod@v3.22.4/mod.ts npm:zod@3.22.4
            https://deno.land/std@0.177.0/node/crypto.ts node:crypto
            https://deno.land/std@0.178.0/node/crypto.ts
            https://deno.land/std@0.100.0/http/server.ts
            https://deno.land/x/zod/other.ts
            https://esm.sh/gh/a/b
            https://esm.sh/
            https://example.com/a.js
            file:///a.d.ts
            jsr:@std/yaml";
        for case in cases.trim().lines() {
            let mut words = case.split_whitespace();
            let found = StandIn::of(words.next().unwrap()).map(|it| it.specifier);
            assert_eq!(found.as_deref(), words.next(), "{case}");
        }
    }
}
