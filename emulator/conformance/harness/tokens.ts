import { createHmac } from "node:crypto";

const DEFAULT_SECRET =
  "super-secret-jwt-token-with-at-least-32-characters-long";

/** A JWT under a shared secret. With an empty secret, it has no signature. */
export function signToken(
  claims: object,
  secret: string = DEFAULT_SECRET,
): string {
  const message = [{ alg: secret ? "HS256" : "none", typ: "JWT" }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  const signature = createHmac("sha256", secret)
    .update(message)
    .digest("base64url");
  return `${message}.${secret && signature}`;
}
