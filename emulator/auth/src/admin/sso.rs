//! `/admin/sso/providers`. Metadata is kept but not used: sign-in goes to the account chooser.

use actix_web::http::StatusCode;
use serde::Deserialize;
use serde_json::json;
use uuid::Uuid;

use crate::context::Transaction;
use crate::error::{Error, Result};
use crate::model::{Metadata, SamlProvider, SsoDomain, SsoProvider};
use crate::reply::Reply;
use crate::request::Request;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    r#type: String,
    metadata_url: String,
    metadata_xml: String,
    domains: Option<Vec<String>>,
    attribute_mapping: Option<Metadata>,
    name_id_format: String,
    resource_id: Option<String>,
    disabled: Option<bool>,
}

pub(crate) fn list(request: &Request) -> Result<Reply> {
    let mut providers = request.read(|tx| SsoProvider::all(tx, "true", &[]))?;
    let (exact, prefix) = (
        request.parameter("resource_id"),
        request.parameter("resource_id_prefix"),
    );
    providers.retain(|provider| {
        (exact.is_empty() || *provider.resource_id == *exact)
            && provider.resource_id.starts_with(prefix)
    });
    providers
        .iter_mut()
        .for_each(|provider| provider.saml.metadata_xml.clear());
    Reply::json(&json!({ "items": providers }))
}

pub(crate) fn get(request: &Request, id: &str) -> Result<Reply> {
    Reply::json(&request.read(|tx| load(tx, id))?)
}

pub(crate) fn create(request: &Request) -> Result<Reply> {
    let body: Body = request.json()?;
    if body.r#type != "saml" {
        return Err(Error::invalid(
            "Only 'saml' supported for SSO provider type",
        ));
    }
    let entity_id = body
        .entity_id()?
        .ok_or_else(|| Error::invalid("Either metadata_xml or metadata_url must be set"))?;
    change(request, |tx| {
        if tx
            .find::<SamlProvider>("entity_id = $1", &[(&entity_id).into()])?
            .is_some()
        {
            let message =
                format!("SAML Identity Provider with this EntityID ({entity_id}) already exists");
            return Err(Error::saml_idp_already_exists(message));
        }
        let (id, created_at) = (Uuid::new_v4(), tx.now());
        let saml = SamlProvider {
            id: Uuid::new_v4(),
            sso_provider_id: id,
            entity_id,
            created_at,
            ..SamlProvider::default()
        };
        let provider = SsoProvider {
            id,
            created_at,
            saml,
            ..SsoProvider::default()
        };
        tx.insert(&provider)?;
        tx.insert(&provider.saml)?;
        Ok(body.apply(tx, provider)?.with_status(StatusCode::CREATED))
    })
}

pub(crate) fn update(request: &Request, id: &str) -> Result<Reply> {
    change(request, |tx| {
        let provider = load(tx, id)?;
        let body: Body = request.json()?;
        let expected = &provider.saml.entity_id;
        if let Some(given) = body.entity_id()?.filter(|given| given != expected) {
            let message = format!(
                "SAML Metadata can be updated only if the EntityID matches for the provider; \
                 expected '{expected}' but got '{given}'"
            );
            return Err(Error::saml_entity_id_mismatch(message));
        }
        body.apply(tx, provider)
    })
}

pub(crate) fn delete(request: &Request, id: &str) -> Result<Reply> {
    change(request, |tx| {
        let provider = load(tx, id)?;
        tx.delete::<SsoProvider>("id = $1", &[provider.id.into()])?;
        Reply::json(&provider)
    })
}

/// Providers change one at a time, as each change checks the others' domains and ids.
fn change(
    request: &Request,
    work: impl FnOnce(&mut Transaction) -> Result<Reply>,
) -> Result<Reply> {
    request.write(|tx| {
        tx.claim("sso providers")?;
        work(tx)
    })
}

fn load(tx: &mut Transaction, id: &str) -> Result<SsoProvider> {
    let provider = match id.strip_prefix("resource_") {
        Some(resource) => SsoProvider::all(tx, "resource_id = $1", &[resource.into()])?.pop(),
        None => SsoProvider::by_id(tx, id.parse().unwrap_or_default())?,
    };
    provider.ok_or_else(|| Error::sso_provider_not_found("SSO Identity Provider not found"))
}

impl Body {
    /// The entity that the metadata describes. A URL is never fetched, and stands for its entity.
    fn entity_id(&self) -> Result<Option<String>> {
        match (self.metadata_xml.as_str(), self.metadata_url.as_str()) {
            ("", "") => Ok(None),
            ("", url) if url.starts_with("https://") => Ok(Some(url.to_owned())),
            ("", _) => Err(Error::invalid("metadata_url is not a HTTPS URL")),
            (xml, "") => entity_in_xml(xml).map(Some),
            _ => Err(Error::invalid(
                "Only one of metadata_xml or metadata_url needs to be set",
            )),
        }
    }

    /// Stores the fields that were given, and answers with the provider.
    fn apply(self, tx: &mut Transaction, mut provider: SsoProvider) -> Result<Reply> {
        if let Some(resource_id) = &self.resource_id {
            provider.resource_id = resource_id.as_str().into();
        }
        update!(
            tx,
            provider {
                resource_id,
                disabled: self.disabled.or(provider.disabled)
            }
        )?;
        let saml = &mut provider.saml;
        if !self.metadata_xml.is_empty() {
            saml.metadata_xml = self.metadata_xml;
        }
        if !self.metadata_url.is_empty() {
            saml.metadata_url = self.metadata_url.as_str().into();
        }
        if let Some(mapping) = self.attribute_mapping {
            saml.attribute_mapping = mapping;
        }
        update!(
            tx,
            saml {
                metadata_xml,
                metadata_url,
                attribute_mapping,
                name_id_format: self.name_id_format.as_str().into()
            }
        )?;
        if let Some(domains) = self.domains {
            replace_domains(tx, &mut provider, domains)?;
        }
        Reply::json(&provider)
    }
}

fn entity_in_xml(xml: &str) -> Result<String> {
    let document = roxmltree::Document::parse(xml)
        .map_err(|error| Error::invalid(format!("SAML Metadata is not valid XML: {error}")))?;
    let entity_id = document
        .descendants()
        .find_map(|node| node.attribute("entityID"));
    let entity_id = entity_id
        .filter(|id| !id.is_empty())
        .ok_or_else(|| Error::invalid("SAML Metadata does not contain an EntityID"))?;
    match document
        .descendants()
        .filter(|node| node.tag_name().name() == "IDPSSODescriptor")
        .count()
    {
        0 => Err(Error::invalid(
            "SAML Metadata does not contain any IDPSSODescriptor",
        )),
        1 => Ok(entity_id.to_owned()),
        _ => Err(Error::invalid(
            "SAML Metadata contains multiple IDPSSODescriptors",
        )),
    }
}

fn replace_domains(
    tx: &mut Transaction,
    provider: &mut SsoProvider,
    domains: Vec<String>,
) -> Result<()> {
    tx.delete::<SsoDomain>("sso_provider_id = $1", &[provider.id.into()])?;
    provider.domains.clear();
    for domain in domains {
        if let Some(other) = SsoProvider::by_domain(tx, &domain)? {
            let message = format!(
                "SSO Domain '{domain}' is already assigned to an SSO identity provider ({})",
                other.id
            );
            return Err(Error::sso_domain_already_exists(message));
        }
        let now = tx.now();
        let row = SsoDomain {
            id: Uuid::new_v4(),
            sso_provider_id: provider.id,
            domain,
            created_at: now,
            updated_at: now,
        };
        tx.insert(&row)?;
        provider.domains.push(row);
    }
    Ok(())
}
