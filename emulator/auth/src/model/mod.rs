//! The rows of the `auth` schema, and the changes that flows make to them.
//!
//! Each change is the statement that upstream runs, on the same columns and in the same order,
//! because projects' triggers can tell the difference.

#[macro_use]
pub(crate) mod record;

pub(crate) mod audit;
mod factor;
mod field;
mod flow_state;
mod identity;
mod lock;
mod oauth;
mod one_time_token;
mod passkey;
mod recovery_code;
mod session;
mod sso_provider;
mod user;

pub(crate) use factor::{Challenge, Factor, FactorKind, FactorStatus};
pub(crate) use field::{Field, Metadata, OptionalText, Time};
pub(crate) use flow_state::{FlowState, Pkce, proves_challenge};
pub(crate) use identity::Identity;
pub(crate) use oauth::{
    Authorization, AuthorizationStatus, ClientAuth, ClientType, Consent, OAuthClient,
    RegistrationType,
};
pub(crate) use one_time_token::{Code, TokenSlot};
pub(crate) use passkey::{CeremonyKind, Passkey, PasskeyChallenge};
pub(crate) use record::Record;
pub(crate) use recovery_code::{RecoveryCode, RecoverySet};
pub(crate) use session::{Delegation, Method, RefreshToken, Session};
pub(crate) use sso_provider::{SamlProvider, SsoDomain, SsoProvider};
pub(crate) use user::User;
