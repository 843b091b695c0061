//! What a client says about itself when it is registered or changed, and the rules for that.

use serde::Deserialize;
use url::Url;

use crate::address;
use crate::error::{Error, Result};
use crate::model::{ClientAuth, ClientType};
use crate::redirect::Authority;
use crate::request::Request;

const MOST_REDIRECTS: usize = 10;
const LONGEST_NAME: usize = 1024;
pub(super) const LONGEST_URI: usize = 2048;
const GRANT_TYPES: [&str; 2] = ["authorization_code", "refresh_token"];
const METHODS: &str = "[none client_secret_basic client_secret_post]";

/// A refusal's message.
type Checked<T> = std::result::Result<T, String>;

#[derive(Default, Deserialize, PartialEq)]
#[serde(default)]
pub(super) struct Metadata {
    pub redirect_uris: Option<Vec<String>>,
    pub grant_types: Option<Vec<String>>,
    pub client_name: Option<String>,
    pub client_uri: Option<String>,
    pub logo_uri: Option<String>,
    token_endpoint_auth_method: Option<String>,
    client_type: Option<String>,
}

impl Metadata {
    pub(super) fn read(request: &Request) -> Result<Self> {
        (request.json()).map_err(|_| Error::bad_json("Invalid JSON body"))
    }

    /// Checks a registration, fills in its grant types, and gives its way to authenticate.
    pub(super) fn check_new(&mut self) -> Checked<ClientAuth> {
        if self.redirect_uris.as_ref().is_none_or(Vec::is_empty) {
            return Err("redirect_uris is required".into());
        }
        if self.grant_types.as_ref().is_none_or(Vec::is_empty) {
            self.grant_types = Some(GRANT_TYPES.map(String::from).into());
        }
        self.check_fields()?;
        let kind = self.client_type.as_deref().filter(|it| !it.is_empty());
        let kind = kind
            .map(|it| {
                ClientType::from_label(it).ok_or("client_type must be 'public' or 'confidential'")
            })
            .transpose()?;
        let method = match self.token_endpoint_auth_method.as_deref() {
            None | Some("") if kind == Some(ClientType::Public) => ClientAuth::None,
            None | Some("") => ClientAuth::Basic,
            Some(label) => ClientAuth::from_label(label).ok_or(format!(
                "token_endpoint_auth_method must be one of: {METHODS}"
            ))?,
        };
        match kind {
            Some(kind) if kind != method.client_type() => Err(format!(
                "client_type '{}' is inconsistent with token_endpoint_auth_method '{}' (expected client_type '{}')",
                kind.label(),
                method.label(),
                method.client_type().label()
            )),
            _ => Ok(method),
        }
    }

    /// Checks a change to a client of this type, and gives its new way to authenticate, if any.
    pub(super) fn check_change(&mut self, kind: ClientType) -> Checked<Option<ClientAuth>> {
        self.client_type = None;
        if *self == Self::default() {
            return Err("No fields provided for update".into());
        }
        self.check_fields()?;
        let Some(label) = &self.token_endpoint_auth_method else {
            return Ok(None);
        };
        let valid = match ClientAuth::from_label(label) {
            None => {
                return Err(format!(
                    "invalid token_endpoint_auth_method: must be one of {METHODS}"
                ));
            }
            Some(method) if method.client_type() == kind => return Ok(Some(method)),
            Some(ClientAuth::None) => "client_secret_basic client_secret_post",
            Some(_) => "none",
        };
        Err(format!(
            "token_endpoint_auth_method '{label}' is not valid for client_type '{}'; valid methods: [{valid}]",
            kind.label()
        ))
    }

    fn check_fields(&self) -> Checked<()> {
        if let Some(uris) = &self.redirect_uris {
            if uris.is_empty() {
                return Err("redirect_uris cannot be empty".into());
            } else if uris.len() > MOST_REDIRECTS {
                return Err(format!(
                    "redirect_uris cannot exceed {MOST_REDIRECTS} items"
                ));
            }
            for uri in uris {
                check_redirect(uri)
                    .map_err(|fault| format!("invalid redirect_uri '{uri}': {fault}"))?;
            }
        }
        if let Some(grants) = &self.grant_types {
            if grants.is_empty() {
                return Err("grant_types cannot be empty".into());
            } else if !grants.iter().all(|it| GRANT_TYPES.contains(&it.as_str())) {
                return Err(
                    "grant_types must only contain 'authorization_code' and/or 'refresh_token'"
                        .into(),
                );
            }
        }
        if (self.client_name.as_ref()).is_some_and(|name| name.len() > LONGEST_NAME) {
            return Err(format!(
                "client_name cannot exceed {LONGEST_NAME} characters"
            ));
        }
        for (key, uri) in [
            ("client_uri", &self.client_uri),
            ("logo_uri", &self.logo_uri),
        ] {
            let uri = uri.as_deref().unwrap_or_default();
            if uri.len() > LONGEST_URI {
                return Err(format!("{key} cannot exceed {LONGEST_URI} characters"));
            } else if !uri.is_empty() && !address::is_request_uri(uri) {
                return Err(format!("{key} must be a valid URL"));
            }
        }
        Ok(())
    }
}

fn check_redirect(uri: &str) -> Checked<()> {
    let authority = Authority::of(uri);
    if uri.is_empty() {
        return Err("redirect URI cannot be empty".into());
    } else if uri.contains(char::is_control) || uri.starts_with(' ') {
        return Err("invalid URL format".into());
    } else if authority.0.is_empty() || uri.starts_with(':') {
        return Err("must have scheme and host".into());
    }
    let url = Url::parse(uri).map_err(|_| "invalid URL format")?;
    let is_local = matches!(authority.host(), "localhost" | "127.0.0.1" | "::1");
    match url.scheme() {
        scheme @ ("javascript" | "data" | "file" | "vbscript" | "about" | "blob") => Err(format!(
            "scheme '{scheme}' is not allowed for security reasons"
        )),
        "http" if !is_local => Err("HTTP scheme only allowed for localhost".into()),
        _ if url.fragment().is_some_and(|it| !it.is_empty()) => {
            Err("fragment not allowed in redirect URI".into())
        }
        _ => Ok(()),
    }
}
