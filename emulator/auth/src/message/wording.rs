//! The mails that a project gets unless it brings templates of its own. Suites match on their
//! subjects and link texts, so those are Supabase's. As there, a mail with a link shows no code.

/// A kind of mail.
pub(crate) struct Wording {
    /// Its table under `[auth.email.template]` or `[auth.email.notification]`.
    pub key: &'static str,
    /// The `type` in its link, and `email_action_type` for the hook.
    pub action: &'static str,
    pub subject: &'static str,
    pub body: &'static str,
}

macro_rules! with_link {
    ($name:ident, $key:literal, $action:literal, $subject:literal, $purpose:literal, $link:literal) => {
        pub(crate) const $name: Wording = Wording {
            key: $key,
            action: $action,
            subject: $subject,
            body: concat!(
                "<h2>",
                $subject,
                "</h2>\n",
                "<p>Follow this link to ",
                $purpose,
                ":</p>\n",
                "<p><a href=\"{{ .ConfirmationURL }}\">",
                $link,
                "</a></p>\n",
            ),
        };
    };
}

macro_rules! notification {
    ($name:ident, $key:literal, $subject:literal, $text:literal) => {
        pub(crate) const $name: Wording = Wording {
            key: $key,
            action: concat!($key, "_notification"),
            subject: $subject,
            body: concat!("<h2>", $subject, "</h2>\n<p>", $text, "</p>\n"),
        };
    };
}

impl Wording {
    with_link!(
        CONFIRMATION,
        "confirmation",
        "signup",
        "Confirm your email address",
        "confirm your email",
        "Confirm email address"
    );
    with_link!(
        INVITE,
        "invite",
        "invite",
        "You've been invited",
        "create a user on {{ .SiteURL }}",
        "Accept invitation"
    );
    with_link!(
        RECOVERY,
        "recovery",
        "recovery",
        "Reset your password",
        "reset your password",
        "Reset password"
    );
    with_link!(
        MAGIC_LINK,
        "magic_link",
        "magiclink",
        "Your sign-in link",
        "sign in",
        "Sign in"
    );
    with_link!(
        EMAIL_CHANGE,
        "email_change",
        "email_change",
        "Confirm your new email address",
        "change your address from {{ .Email }} to {{ .NewEmail }}",
        "Confirm new email address"
    );

    pub(crate) const REAUTHENTICATION: Wording = Wording {
        key: "reauthentication",
        action: "reauthentication",
        subject: "{{ .Token }} is your verification code",
        body: "<h2>Your verification code</h2>\n<p>Enter the code: {{ .Token }}</p>\n",
    };

    notification!(
        PASSWORD_CHANGED,
        "password_changed",
        "Your password was changed",
        "The account {{ .Email }} has a new password."
    );
    notification!(
        EMAIL_CHANGED,
        "email_changed",
        "Your email address was changed",
        "Your address was {{ .OldEmail }} and is now {{ .Email }}."
    );
    notification!(
        PHONE_CHANGED,
        "phone_changed",
        "Your phone number was changed",
        "Your number was {{ .OldPhone }} and is now {{ .Phone }}."
    );
    notification!(
        IDENTITY_LINKED,
        "identity_linked",
        "A new sign-in method was linked to your account",
        "{{ .Email }} can now sign in with {{ .Provider }}."
    );
    notification!(
        IDENTITY_UNLINKED,
        "identity_unlinked",
        "A sign-in method was removed from your account",
        "{{ .Email }} can no longer sign in with {{ .Provider }}."
    );
    notification!(
        FACTOR_ENROLLED,
        "mfa_factor_enrolled",
        "A new verification method was added to your account",
        "{{ .Email }} has a new {{ .FactorType }} factor."
    );
    notification!(
        FACTOR_UNENROLLED,
        "mfa_factor_unenrolled",
        "A verification method was removed from your account",
        "{{ .Email }} has one {{ .FactorType }} factor fewer."
    );
}
