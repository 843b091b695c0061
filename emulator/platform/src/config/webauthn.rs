//! `[auth.webauthn]`: the site that passkeys and WebAuthn factors belong to.

use std::net::IpAddr;

use super::section::{Read, Section};

/// WebAuthn's name for the site. A key that is not set is empty.
#[derive(Clone, Debug)]
pub struct RelyingParty {
    pub id: String,
    pub display_name: String,
    pub origins: Vec<String>,
}

impl RelyingParty {
    /// Whether Supabase Auth takes the id: `localhost`, or a name with dots and nothing around it.
    pub fn has_host_as_id(&self) -> bool {
        self.id == "localhost" || (self.id.contains('.') && !self.id.contains([':', '/', '?', '#']))
    }

    /// Warns of what would fail every ceremony, if passkeys or WebAuthn factors are on.
    pub(super) fn read(webauthn: &Section, passkeys: bool, factors: bool) -> Read<Self> {
        let party = Self {
            id: webauthn.text("rp_id", "")?,
            display_name: webauthn.text("rp_display_name", "")?,
            origins: webauthn.list("rp_origins", &[])?,
        };
        if !passkeys && !factors {
            return Ok(party);
        }
        for (key, is_missing, stops_the_cli) in [
            ("rp_id", party.id.is_empty(), passkeys),
            ("rp_origins", party.origins.is_empty(), passkeys),
            ("rp_display_name", party.display_name.is_empty(), false),
        ] {
            if is_missing && stops_the_cli {
                webauthn.refused(key, "must be set while passkeys are enabled");
            } else if is_missing {
                webauthn.warn(
                    key,
                    "is not set, so no WebAuthn credential can be registered",
                );
            }
        }
        if party.id.parse::<IpAddr>().is_ok() {
            webauthn.warn(
                "rp_id",
                "is an IP address, which browsers refuse. Use localhost",
            );
        } else if !party.id.is_empty() && !party.has_host_as_id() {
            webauthn.warn("rp_id", "must be a domain, with no scheme or port");
        }
        Ok(party)
    }
}
