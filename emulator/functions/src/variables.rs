//! A function's environment.

use emulator_platform::config::{Variables, parse_dotenv};
use emulator_platform::{Call, Config};
use serde_json::json;

use crate::failure::Failure;
use crate::source::Source;

/// The project's secrets. Deno reads some itself, such as a private registry's token.
pub fn secrets(config: &Config, source: &Source) -> Result<Variables, Failure> {
    let shared = config.edge_runtime.secrets.iter();
    let mut variables: Variables = shared
        .map(|(name, value)| (name.to_uppercase(), value.clone()))
        .collect();
    for file in &source.env_files {
        let text = config.folder.read_text(file);
        let text = text.map_err(|problem| Failure::Boot(problem.to_string()))?;
        variables.extend(parse_dotenv(&text.unwrap_or_default()));
    }
    if let Some(settings) = config.functions.get(&source.name) {
        variables.extend(settings.env.clone());
    }
    // The Supabase CLI, too, lets no secret take one of these names.
    variables.retain(|name, _| !name.starts_with("SUPABASE_"));
    Ok(variables)
}

/// The variables that lead a function back to the caller's sandbox.
pub fn of_supabase(call: &Call, source: &Source) -> Variables {
    let keys = &call.keys;
    let variables = [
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
    ];
    (variables.into_iter())
        .map(|(name, value)| (name.to_owned(), value))
        .collect()
}
