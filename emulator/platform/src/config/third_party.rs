//! `[auth.third_party]`: another service whose tokens the API takes.

use super::section::{Read, Section};

const PROVIDERS: [&str; 5] = ["firebase", "auth0", "aws_cognito", "clerk", "workos"];

/// The provider that is enabled.
#[derive(Clone, Debug)]
pub struct ThirdParty {
    pub name: &'static str,
    /// The `iss` of its tokens.
    pub issuer: String,
}

impl ThirdParty {
    pub(super) fn read(third_party: &Section) -> Read<Option<Self>> {
        let mut found = None;
        for name in PROVIDERS {
            let provider = third_party.section(name);
            if !provider.flag("enabled", false)? {
                continue;
            }
            if found.is_some() {
                provider.refused("enabled", "must be false: only one provider may be on");
            } else {
                let issuer = issuer(name, &provider)?;
                found = Some(Self { name, issuer });
            }
        }
        Ok(found)
    }
}

fn issuer(name: &str, provider: &Section) -> Read<String> {
    let required = |key| {
        let text = provider.optional_text(key)?;
        if text.is_none() {
            provider.refused(key, "must be set while the provider is enabled");
        }
        Ok(text.unwrap_or_default())
    };
    Ok(match name {
        "firebase" => format!("https://securetoken.google.com/{}", required("project_id")?),
        "auth0" => match (
            required("tenant")?,
            provider.optional_text("tenant_region")?,
        ) {
            (tenant, Some(region)) => format!("https://{tenant}.{region}.auth0.com"),
            (tenant, None) => format!("https://{tenant}.auth0.com"),
        },
        "aws_cognito" => format!(
            "https://cognito-idp.{}.amazonaws.com/{}",
            required("user_pool_region")?,
            required("user_pool_id")?
        ),
        "clerk" => format!("https://{}", required("domain")?),
        _ => required("issuer_url")?,
    })
}
