//! The mails that a project gets unless it brings templates of its own. Suites match on their
//! subjects and link texts, so those are Supabase's.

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
                "<p>Alternatively, enter the code: {{ .Token }}</p>\n",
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
        "Confirm Your Email",
        "confirm your email",
        "Confirm your email address"
    );
    with_link!(
        INVITE,
        "invite",
        "invite",
        "You have been invited",
        "create a user on {{ .SiteURL }}",
        "Accept the invite"
    );
    with_link!(
        RECOVERY,
        "recovery",
        "recovery",
        "Reset Your Password",
        "reset your password",
        "Reset password"
    );
    with_link!(
        MAGIC_LINK,
        "magic_link",
        "magiclink",
        "Your Magic Link",
        "sign in",
        "Log In"
    );
    with_link!(
        EMAIL_CHANGE,
        "email_change",
        "email_change",
        "Confirm Email Change",
        "change your address from {{ .Email }} to {{ .NewEmail }}",
        "Change email address"
    );

    pub(crate) const REAUTHENTICATION: Wording = Wording {
        key: "reauthentication",
        action: "reauthentication",
        subject: "Confirm reauthentication",
        body: "<h2>Confirm reauthentication</h2>\n<p>Enter the code: {{ .Token }}</p>\n",
    };

    notification!(
        PASSWORD_CHANGED,
        "password_changed",
        "Your password has been changed",
        "The account {{ .Email }} has a new password."
    );
    notification!(
        EMAIL_CHANGED,
        "email_changed",
        "Your email address has been changed",
        "Your address was {{ .OldEmail }} and is now {{ .Email }}."
    );
    notification!(
        PHONE_CHANGED,
        "phone_changed",
        "Your phone number has been changed",
        "Your number was {{ .OldPhone }} and is now {{ .Phone }}."
    );
    notification!(
        IDENTITY_LINKED,
        "identity_linked",
        "A new identity has been linked",
        "{{ .Email }} can now sign in with {{ .Provider }}."
    );
    notification!(
        IDENTITY_UNLINKED,
        "identity_unlinked",
        "An identity has been unlinked",
        "{{ .Email }} can no longer sign in with {{ .Provider }}."
    );
    notification!(
        FACTOR_ENROLLED,
        "mfa_factor_enrolled",
        "A new MFA factor has been enrolled",
        "{{ .Email }} has a new {{ .FactorType }} factor."
    );
    notification!(
        FACTOR_UNENROLLED,
        "mfa_factor_unenrolled",
        "An MFA factor has been unenrolled",
        "{{ .Email }} has one {{ .FactorType }} factor fewer."
    );
}
