//! `[auth]` and the tables within it.

use std::collections::BTreeMap;
use std::time::Duration;

use super::section::{Read, Section};
use super::{RelyingParty, ThirdParty};
use crate::Folder;

/// The secret that every local Supabase stack starts with.
pub const DEFAULT_JWT_SECRET: &str = "super-secret-jwt-token-with-at-least-32-characters-long";

/// The opaque service key that every local Supabase stack starts with.
pub const DEFAULT_SECRET_KEY: &str = "sb_secret_N7UND0UgjKTVK-Uodkm0Hg_xSvEMPvz";

const SMS_PROVIDERS: [&str; 5] = [
    "twilio",
    "twilio_verify",
    "messagebird",
    "textlocal",
    "vonage",
];
const HOOKS: [&str; 6] = [
    "before_user_created",
    "custom_access_token",
    "mfa_verification_attempt",
    "password_verification_attempt",
    "send_email",
    "send_sms",
];
const SMS_TEMPLATE: &str = "Your code is {{ .Code }}";

/// `[auth]`. Times that the file gives in seconds stay seconds.
#[derive(Clone, Debug)]
pub struct Auth {
    pub enabled: bool,
    pub site_url: String,
    pub additional_redirect_urls: Vec<String>,
    pub jwt_expiry: i64,
    pub jwt_issuer: Option<String>,
    pub jwt_secret: String,
    pub signing_keys_path: Option<String>,
    pub anon_key: Option<String>,
    pub service_role_key: Option<String>,
    pub publishable_key: String,
    pub secret_key: String,
    pub enable_signup: bool,
    pub enable_anonymous_sign_ins: bool,
    pub enable_manual_linking: bool,
    pub enable_refresh_token_rotation: bool,
    pub refresh_token_reuse_interval: i64,
    pub minimum_password_length: usize,
    pub password_requirements: PasswordRequirements,
    pub captcha_enabled: bool,
    pub sessions: Sessions,
    pub email: Email,
    pub sms: Sms,
    pub mfa: Mfa,
    pub passkey_enabled: bool,
    pub webauthn: RelyingParty,
    pub web3: Web3,
    pub oauth_server: OAuthServer,
    /// The hooks that are enabled, by name.
    pub hook: BTreeMap<String, Hook>,
    /// OAuth providers, by name.
    pub external: BTreeMap<String, Provider>,
    pub third_party: Option<ThirdParty>,
}

/// The kinds of character that a password must hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PasswordRequirements {
    None,
    LettersDigits,
    LowerUpperLettersDigits,
    LowerUpperLettersDigitsSymbols,
}

/// `[auth.sessions]`.
#[derive(Clone, Debug)]
pub struct Sessions {
    pub timebox: Option<Duration>,
    pub inactivity_timeout: Option<Duration>,
}

/// `[auth.email]`.
#[derive(Clone, Debug)]
pub struct Email {
    /// The key is also named `enabled`, since it turns off signing in too.
    pub enable_signup: bool,
    pub enable_confirmations: bool,
    pub double_confirm_changes: bool,
    pub secure_password_change: bool,
    pub require_current_password: bool,
    pub max_frequency: Duration,
    pub otp_length: usize,
    pub otp_expiry: i64,
    /// By kind: `invite`, `confirmation`, `recovery`, `magic_link` and so on.
    pub template: BTreeMap<String, Template>,
    /// The notifications that are enabled, by kind: `password_changed` and so on.
    pub notification: BTreeMap<String, Template>,
}

/// A project's own wording of a mail.
#[derive(Clone, Debug)]
pub struct Template {
    pub subject: Option<String>,
    /// What the file at `content_path` holds.
    pub content: Option<String>,
}

/// `[auth.sms]`.
#[derive(Clone, Debug)]
pub struct Sms {
    /// False while no provider is enabled, whatever the file says.
    pub enable_signup: bool,
    pub enable_confirmations: bool,
    pub template: String,
    pub max_frequency: Duration,
    pub otp_length: usize,
    pub otp_expiry: Duration,
    /// Fixed codes, by phone number.
    pub test_otp: BTreeMap<String, String>,
    /// The first provider that is enabled.
    pub provider: Option<&'static str>,
}

/// `[auth.mfa]`.
#[derive(Clone, Debug)]
pub struct Mfa {
    pub max_enrolled_factors: usize,
    pub totp: FactorSwitches,
    pub phone: PhoneFactor,
    pub web_authn: FactorSwitches,
}

/// What may be done with a kind of factor.
#[derive(Clone, Copy, Debug)]
pub struct FactorSwitches {
    pub enroll_enabled: bool,
    pub verify_enabled: bool,
}

/// `[auth.mfa.phone]`.
#[derive(Clone, Debug)]
pub struct PhoneFactor {
    pub switches: FactorSwitches,
    pub otp_length: usize,
    pub template: String,
    pub max_frequency: Duration,
}

/// `[auth.web3]`: whether each chain is enabled.
#[derive(Clone, Debug)]
pub struct Web3 {
    pub solana: bool,
    pub ethereum: bool,
}

/// `[auth.oauth_server]`.
#[derive(Clone, Debug)]
pub struct OAuthServer {
    pub enabled: bool,
    /// The app's consent page, below `site_url`.
    pub authorization_url_path: String,
    pub allow_dynamic_registration: bool,
}

/// `[auth.hook.<name>]`.
#[derive(Clone, Debug)]
pub struct Hook {
    pub uri: String,
    /// What an HTTP hook's requests are signed with, each as `v1,whsec_<base64>`.
    pub secrets: Vec<String>,
}

/// `[auth.external.<name>]`.
#[derive(Clone, Debug)]
pub struct Provider {
    pub enabled: bool,
    pub skip_nonce_check: bool,
}

impl Auth {
    pub(super) fn read(auth: &Section, folder: &Folder) -> Read<Self> {
        let jwt_secret = auth.text("jwt_secret", DEFAULT_JWT_SECRET)?;
        if jwt_secret.len() < 16 {
            return Err(auth.problem("jwt_secret", "must have at least 16 characters"));
        }
        let sessions = auth.section("sessions");
        let limit = |key| {
            Ok(sessions
                .duration(key)?
                .filter(|duration| !duration.is_zero()))
        };
        let mfa = Mfa::read(&auth.section("mfa"))?;
        let passkey_enabled = auth.section("passkey").flag("enabled", false)?;
        let has_factors = mfa.web_authn.enroll_enabled || mfa.web_authn.verify_enabled;
        let chain = |name| auth.section("web3").section(name).flag("enabled", false);
        Ok(Self {
            enabled: auth.flag("enabled", true)?,
            site_url: auth.text("site_url", "http://127.0.0.1:3000")?,
            additional_redirect_urls: auth
                .list("additional_redirect_urls", &["https://127.0.0.1:3000"])?,
            jwt_expiry: auth.number("jwt_expiry", 3600)?,
            jwt_issuer: auth.optional_text("jwt_issuer")?,
            jwt_secret,
            signing_keys_path: auth.optional_text("signing_keys_path")?,
            anon_key: auth.optional_text("anon_key")?,
            service_role_key: auth.optional_text("service_role_key")?,
            publishable_key: auth.text(
                "publishable_key",
                "sb_publishable_ACJWlzQHlZjBrEguHvfOxg_3BJgxAaH",
            )?,
            secret_key: auth.text("secret_key", DEFAULT_SECRET_KEY)?,
            enable_signup: auth.flag("enable_signup", true)?,
            enable_anonymous_sign_ins: auth.flag("enable_anonymous_sign_ins", false)?,
            enable_manual_linking: auth.flag("enable_manual_linking", false)?,
            enable_refresh_token_rotation: auth.flag("enable_refresh_token_rotation", true)?,
            refresh_token_reuse_interval: auth.number("refresh_token_reuse_interval", 10)?,
            minimum_password_length: auth.number("minimum_password_length", 6)?,
            password_requirements: PasswordRequirements::read(auth)?,
            captcha_enabled: auth.section("captcha").flag("enabled", false)?,
            sessions: Sessions {
                timebox: limit("timebox")?,
                inactivity_timeout: limit("inactivity_timeout")?,
            },
            email: Email::read(&auth.section("email"), folder)?,
            sms: Sms::read(&auth.section("sms"))?,
            mfa,
            passkey_enabled,
            webauthn: RelyingParty::read(&auth.section("webauthn"), passkey_enabled, has_factors)?,
            web3: Web3 {
                solana: chain("solana")?,
                ethereum: chain("ethereum")?,
            },
            oauth_server: OAuthServer::read(&auth.section("oauth_server"))?,
            hook: Hook::read_all(&auth.section("hook"))?,
            external: Provider::read_all(&auth.section("external"))?,
            third_party: ThirdParty::read(&auth.section("third_party"))?,
        })
    }
}

/// Reads those tables within a table that say `enabled = true`.
fn enabled_only<T>(
    parent: &Section,
    read: impl Fn(&Section) -> Read<T>,
) -> Read<BTreeMap<String, T>> {
    let all = parent.each(|child| {
        child
            .flag("enabled", false)?
            .then(|| read(child))
            .transpose()
    })?;
    Ok(all
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?)))
        .collect())
}

fn otp_length(section: &Section) -> Read<usize> {
    let length = section.number("otp_length", 6)?;
    Ok(if (6..=10).contains(&length) {
        length
    } else {
        6
    })
}

impl PasswordRequirements {
    fn read(auth: &Section) -> Read<Self> {
        match auth.text("password_requirements", "")?.as_str() {
            "" => Ok(Self::None),
            "letters_digits" => Ok(Self::LettersDigits),
            "lower_upper_letters_digits" => Ok(Self::LowerUpperLettersDigits),
            "lower_upper_letters_digits_symbols" => Ok(Self::LowerUpperLettersDigitsSymbols),
            _ => Err(auth.problem(
                "password_requirements",
                "must be empty, letters_digits, lower_upper_letters_digits or lower_upper_letters_digits_symbols",
            )),
        }
    }
}

impl Email {
    fn read(email: &Section, folder: &Folder) -> Read<Self> {
        Ok(Self {
            enable_signup: email.renamed_flag("enabled", "enable_signup", true)?,
            enable_confirmations: email.flag("enable_confirmations", false)?,
            double_confirm_changes: email.flag("double_confirm_changes", true)?,
            secure_password_change: email.flag("secure_password_change", false)?,
            require_current_password: email.flag("require_current_password", false)?,
            max_frequency: email
                .duration("max_frequency")?
                .unwrap_or(Duration::from_secs(1)),
            otp_length: otp_length(email)?,
            otp_expiry: email.number("otp_expiry", 3600)?,
            template: email
                .section("template")
                .each(|template| Template::read(template, folder))?,
            notification: enabled_only(&email.section("notification"), |template| {
                Template::read(template, folder)
            })?,
        })
    }
}

impl Template {
    fn read(template: &Section, folder: &Folder) -> Read<Self> {
        let mut content = None;
        if let Some(path) = template.optional_text("content_path")? {
            // The CLI starts a template's path beside the folder, and a notification's inside it.
            let inside = path
                .trim_start_matches("./")
                .trim_start_matches("supabase/");
            content = folder
                .read_text(&format!("../{path}"))?
                .or(folder.read_text(inside)?);
            if content.is_none() {
                return Err(template.problem(
                    "content_path",
                    &format!("names {path}, which does not exist"),
                ));
            }
        }
        Ok(Self {
            subject: template.optional_text("subject")?,
            content,
        })
    }
}

impl Sms {
    fn read(sms: &Section) -> Read<Self> {
        let mut provider = None;
        for name in SMS_PROVIDERS {
            if sms.section(name).flag("enabled", false)? {
                provider.get_or_insert(name);
            }
        }
        Ok(Self {
            enable_signup: sms.renamed_flag("enabled", "enable_signup", false)?
                && provider.is_some(),
            enable_confirmations: sms.flag("enable_confirmations", false)?,
            template: sms.text("template", SMS_TEMPLATE)?,
            max_frequency: sms
                .duration("max_frequency")?
                .unwrap_or(Duration::from_secs(5)),
            otp_length: otp_length(sms)?,
            // What `supabase start` gives a code, though the key's own default is a minute.
            otp_expiry: Duration::from_secs(sms.number("otp_expiry", 6000)?),
            test_otp: sms.section("test_otp").texts()?,
            provider,
        })
    }
}

impl Mfa {
    fn read(mfa: &Section) -> Read<Self> {
        let phone = mfa.section("phone");
        Ok(Self {
            max_enrolled_factors: mfa.number("max_enrolled_factors", 10)?,
            totp: FactorSwitches::read(&mfa.section("totp"))?,
            web_authn: FactorSwitches::read(&mfa.section("web_authn"))?,
            phone: PhoneFactor {
                switches: FactorSwitches::read(&phone)?,
                otp_length: otp_length(&phone)?,
                template: phone.text("template", SMS_TEMPLATE)?,
                max_frequency: phone
                    .duration("max_frequency")?
                    .unwrap_or(Duration::from_secs(5)),
            },
        })
    }
}

impl FactorSwitches {
    fn read(factor: &Section) -> Read<Self> {
        let switches = Self {
            enroll_enabled: factor.flag("enroll_enabled", false)?,
            verify_enabled: factor.flag("verify_enabled", false)?,
        };
        if switches.enroll_enabled && !switches.verify_enabled {
            factor.refused("enroll_enabled", "needs verify_enabled");
        }
        Ok(switches)
    }
}

impl OAuthServer {
    fn read(server: &Section) -> Read<Self> {
        Ok(Self {
            enabled: server.flag("enabled", false)?,
            authorization_url_path: server.text("authorization_url_path", "/oauth/consent")?,
            allow_dynamic_registration: server.flag("allow_dynamic_registration", false)?,
        })
    }
}

impl Hook {
    fn read_all(hooks: &Section) -> Read<BTreeMap<String, Self>> {
        let mut enabled = BTreeMap::new();
        for name in HOOKS {
            let hook = hooks.section(name);
            if hook.flag("enabled", false)? {
                enabled.insert(name.to_owned(), Self::read(&hook)?);
            }
        }
        Ok(enabled)
    }

    fn read(hook: &Section) -> Read<Self> {
        let uri = hook
            .optional_text("uri")?
            .ok_or_else(|| hook.problem("uri", "must be set while the hook is enabled"))?;
        let list = hook.text("secrets", "")?;
        let is_secret = |text: &&str| {
            let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte);
            text.strip_prefix("v1,whsec_")
                .is_some_and(|key| (32..=88).contains(&key.len()) && key.bytes().all(is_base64))
        };
        if !uri.starts_with("http") && !list.is_empty() {
            hook.refused("secrets", "is only for an HTTP hook");
        } else if uri.starts_with("http") && !list.split('|').all(|text| is_secret(&text)) {
            hook.refused(
                "secrets",
                "must be v1,whsec_ and 32 to 88 characters of base64",
            );
        }
        let secrets = list.split('|').filter(is_secret).map(str::to_owned);
        Ok(Self {
            uri,
            secrets: secrets.collect(),
        })
    }
}

impl Provider {
    fn read_all(external: &Section) -> Read<BTreeMap<String, Self>> {
        for name in ["linkedin", "slack"] {
            if external.section(name).is_present() {
                external.refused(name, &format!("is now named {name}_oidc"));
            }
        }
        external.each(Self::read)
    }

    fn read(provider: &Section) -> Read<Self> {
        Ok(Self {
            enabled: provider.flag("enabled", false)?,
            skip_nonce_check: provider.flag("skip_nonce_check", false)?,
        })
    }
}
