//! Supabase Auth's error codes. Each has one constructor, which knows its usual status. A route on
//! which upstream answers with another says so by [`Error::with_status`].

use super::Error;

/// One of the constructors, for a step that its caller gives the code.
pub(crate) type Refuse = fn(String) -> Error;

/// Declares, for each `code = status`, a constructor of that name that takes the message.
macro_rules! codes {
    ($($code:ident = $status:literal,)*) => {
        impl Error {$(
            pub(crate) fn $code(message: impl Into<String>) -> Self {
                Self::new($status, stringify!($code), message)
            }
        )*}
    };
}

codes! {
    anonymous_provider_disabled = 422,
    bad_code_verifier = 400,
    bad_json = 400,
    bad_jwt = 403,
    bad_oauth_callback = 400,
    bad_oauth_state = 400,
    captcha_failed = 400,
    conflict = 409,
    current_password_invalid = 400,
    current_password_required = 400,
    email_conflict_identity_not_deletable = 422,
    email_exists = 422,
    email_not_confirmed = 400,
    email_provider_disabled = 400,
    feature_disabled = 404,
    flow_state_already_used = 400,
    flow_state_expired = 422,
    flow_state_not_found = 404,
    hook_payload_invalid_content_type = 400,
    hook_payload_over_size_limit = 422,
    hook_timeout = 422,
    hook_timeout_after_retry = 422,
    identity_already_exists = 422,
    identity_not_found = 422,
    insufficient_aal = 403,
    invalid_credentials = 400,
    invite_not_found = 404,
    manual_linking_disabled = 404,
    mfa_challenge_expired = 422,
    mfa_factor_name_conflict = 422,
    mfa_factor_not_found = 404,
    mfa_ip_address_mismatch = 422,
    mfa_phone_enroll_not_enabled = 422,
    mfa_phone_verify_not_enabled = 422,
    mfa_recovery_codes_enroll_not_enabled = 422,
    mfa_recovery_codes_locked = 429,
    mfa_recovery_codes_sole_factor = 422,
    mfa_recovery_codes_verify_not_enabled = 422,
    mfa_totp_enroll_not_enabled = 422,
    mfa_totp_verify_not_enabled = 422,
    mfa_verification_failed = 422,
    mfa_verification_rejected = 403,
    mfa_verified_factor_exists = 422,
    mfa_webauthn_enroll_not_enabled = 422,
    mfa_webauthn_verify_not_enabled = 422,
    no_authorization = 401,
    not_admin = 403,
    not_found = 404,
    oauth_authorization_not_found = 404,
    oauth_client_not_found = 404,
    oauth_consent_not_found = 404,
    oauth_dynamic_client_registration_disabled = 403,
    otp_disabled = 422,
    otp_expired = 403,
    over_email_send_rate_limit = 429,
    over_sms_send_rate_limit = 429,
    passkey_disabled = 404,
    phone_exists = 422,
    phone_not_confirmed = 400,
    phone_provider_disabled = 400,
    provider_disabled = 400,
    reauthentication_needed = 400,
    reauthentication_not_valid = 422,
    refresh_token_already_used = 400,
    refresh_token_not_found = 400,
    request_entity_too_large = 413,
    request_timeout = 504,
    same_password = 422,
    saml_entity_id_mismatch = 400,
    saml_idp_already_exists = 422,
    saml_provider_disabled = 404,
    session_expired = 400,
    session_not_found = 403,
    signup_disabled = 422,
    single_identity_not_deletable = 422,
    sso_domain_already_exists = 400,
    sso_provider_disabled = 404,
    sso_provider_not_found = 404,
    too_many_enrolled_mfa_factors = 422,
    too_many_passkeys = 422,
    unknown = 500,
    user_already_exists = 422,
    user_banned = 403,
    user_not_found = 404,
    user_sso_managed = 422,
    weak_password = 422,
    web3_provider_disabled = 422,
    web3_unsupported_chain = 400,
    webauthn_challenge_expired = 400,
    webauthn_challenge_not_found = 400,
    webauthn_credential_exists = 422,
    webauthn_verification_failed = 400,
}

/// The two commonest codes have short names.
impl Error {
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(400, "validation_failed", message)
    }

    pub(crate) fn internal(message: impl Into<String>) -> Self {
        Self::new(500, "unexpected_failure", message)
    }
}

/// Refusals that several flows give in the same words.
impl Error {
    pub(crate) fn email_taken() -> Self {
        Self::email_exists("A user with this email address has already been registered")
    }

    pub(crate) fn banned() -> Self {
        Self::user_banned("User is banned")
    }

    pub(crate) fn email_logins_disabled() -> Self {
        Self::email_provider_disabled("Email logins are disabled")
    }

    pub(crate) fn phone_logins_disabled() -> Self {
        Self::phone_provider_disabled("Phone logins are disabled")
    }
}
