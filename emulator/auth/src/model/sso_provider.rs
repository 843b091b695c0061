//! Single sign-on providers: `auth.sso_providers`, with their SAML details and their domains.

use emulator_types::Value;
use serde::Serialize;
use uuid::Uuid;

use super::{Metadata, OptionalText, Time};
use crate::context::Transaction;
use crate::error::Result;

record! {
    #[derive(Debug, Default, Serialize)]
    struct SsoProvider in "auth.sso_providers" {
        id: Uuid,
        #[serde(skip_serializing_if = "OptionalText::is_absent")]
        resource_id: OptionalText,
        disabled: Option<bool>,
        created_at: Time,
        updated_at: Time,
    }
    related {
        saml: SamlProvider,
        domains: Vec<SsoDomain>,
    }
}

record! {
    #[derive(Debug, Default, Serialize)]
    struct SamlProvider in "auth.saml_providers" {
        #[serde(skip)]
        id: Uuid,
        #[serde(skip)]
        sso_provider_id: Uuid,
        entity_id: String,
        #[serde(skip_serializing_if = "String::is_empty")]
        metadata_xml: String,
        #[serde(skip_serializing_if = "OptionalText::is_absent")]
        metadata_url: OptionalText,
        attribute_mapping: Metadata,
        #[serde(skip_serializing_if = "OptionalText::is_absent")]
        name_id_format: OptionalText,
        #[serde(skip)]
        created_at: Time,
        #[serde(skip)]
        updated_at: Time,
    }
}

record! {
    #[derive(Debug, Serialize)]
    struct SsoDomain in "auth.sso_domains" {
        #[serde(skip)]
        id: Uuid,
        #[serde(skip)]
        sso_provider_id: Uuid,
        domain: String,
        #[serde(skip)]
        created_at: Time,
        #[serde(skip)]
        updated_at: Time,
    }
}

impl SsoProvider {
    /// The providers that `condition` selects, whole.
    pub(crate) fn all(
        tx: &mut Transaction,
        condition: &str,
        values: &[Value],
    ) -> Result<Vec<Self>> {
        let mut providers = tx.all::<Self>(condition, values)?;
        for provider in &mut providers {
            let id = [provider.id.into()];
            provider.saml = tx.find("sso_provider_id = $1", &id)?.unwrap_or_default();
            provider.domains = tx.all("sso_provider_id = $1", &id)?;
        }
        Ok(providers)
    }

    pub(crate) fn by_id(tx: &mut Transaction, id: Uuid) -> Result<Option<Self>> {
        Ok(Self::all(tx, "id = $1", &[id.into()])?.pop())
    }

    pub(crate) fn by_domain(tx: &mut Transaction, domain: &str) -> Result<Option<Self>> {
        match tx.find::<SsoDomain>("lower(domain) = $1", &[domain.to_lowercase().into()])? {
            Some(domain) => Self::by_id(tx, domain.sso_provider_id),
            None => Ok(None),
        }
    }
}
