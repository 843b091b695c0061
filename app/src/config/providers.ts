/** The social sign-in providers that the backend's config.toml enables. */
export const providers = { google: "Google", github: "GitHub" };
