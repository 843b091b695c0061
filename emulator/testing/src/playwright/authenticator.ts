import type { Page } from "@playwright/test";

/** What kind of authenticator to add, and where. */
export interface AuthenticatorOptions {
  /** By default, the test's own. */
  page?: Page;
  /** `usb`, the default, suits passkeys and WebAuthn factors. `internal` is the device's own. */
  transport?: "usb" | "internal";
}

/** A virtual authenticator, whose user answers every prompt at once. */
export interface Authenticator {
  /** The ids of the credentials that it holds, in base64url. */
  credentialIds(): Promise<string[]>;
  /** With `false`, the user fails its check, as with a wrong PIN. */
  setUserVerified(verified: boolean): Promise<void>;
  /** Takes it away, with its credentials. */
  remove(): Promise<void>;
}

export async function addAuthenticator(
  page: Page,
  transport: AuthenticatorOptions["transport"] = "usb",
): Promise<Authenticator> {
  const browser = page.context().browser()?.browserType().name();
  if (browser && browser !== "chromium")
    throw new Error(`addAuthenticator() needs Chromium, not ${browser}.`);
  const devTools = await page.context().newCDPSession(page);
  await devTools.send("WebAuthn.enable");
  const id = await devTools.send("WebAuthn.addVirtualAuthenticator", {
    options: {
      protocol: "ctap2",
      transport,
      hasResidentKey: true,
      hasUserVerification: true,
      isUserVerified: true,
    },
  });
  return {
    async credentialIds() {
      const held = await devTools.send("WebAuthn.getCredentials", id);
      return held.credentials.map(({ credentialId }) =>
        Buffer.from(credentialId, "base64").toString("base64url"),
      );
    },
    async setUserVerified(isUserVerified) {
      await devTools.send("WebAuthn.setUserVerified", {
        ...id,
        isUserVerified,
      });
    },
    async remove() {
      await devTools.send("WebAuthn.removeVirtualAuthenticator", id);
    },
  };
}
