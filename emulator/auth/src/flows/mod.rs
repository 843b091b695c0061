//! What a visitor or a signed-in user can do, one file to a flow.

pub(crate) mod discovery;
pub(crate) mod logout;
pub(crate) mod otp;
pub(crate) mod password;
pub(crate) mod pkce;
pub(crate) mod reauthenticate;
pub(crate) mod recover;
pub(crate) mod refresh;
pub(crate) mod resend;
pub(crate) mod signup;
pub(crate) mod user;
pub(crate) mod verify;
