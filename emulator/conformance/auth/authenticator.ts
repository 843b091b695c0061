// A WebAuthn authenticator and its browser, in software. It can be told to answer wrongly.
import {
  createHash,
  generateKeyPairSync,
  randomBytes,
  sign,
} from "node:crypto";

export const ORIGIN = "http://localhost:3000";
export const RELYING_PARTY = `
  [auth.webauthn]
  rp_id = "localhost"
  rp_display_name = "Homes"
  rp_origins = ["${ORIGIN}"]`;

const [PRESENT, VERIFIED, ATTESTED] = [0x01, 0x04, 0x40];

/** What to put in an answer in place of the truth. */
export interface Lies {
  origin?: string;
  challenge?: string;
  type?: string;
  rpId?: string;
  flags?: number;
  count?: number;
  userId?: string;
}

type Cbor = number | string | Buffer | [Cbor, Cbor][];

/** Small integers, text, bytes and maps. */
function cbor(value: Cbor): Buffer {
  const head = (major: number, n: number) =>
    Buffer.from(n < 24 ? [(major << 5) | n] : [(major << 5) | 25, n >> 8, n]);
  if (typeof value === "number")
    return value < 0 ? head(1, -1 - value) : head(0, value);
  if (Array.isArray(value))
    return Buffer.concat([head(5, value.length), ...value.flat().map(cbor)]);
  const bytes = Buffer.from(value);
  return Buffer.concat([
    head(typeof value === "string" ? 3 : 2, bytes.length),
    bytes,
  ]);
}

const sha256 = (data: string | Buffer) =>
  createHash("sha256").update(data).digest();
const text = (data: Buffer) => data.toString("base64url");

export class Authenticator {
  readonly id = text(randomBytes(16));
  private keys;
  private userHandle = "";
  private count = 0;

  constructor(kind: "ES256" | "RS256" = "ES256") {
    this.keys =
      kind === "ES256"
        ? generateKeyPairSync("ec", { namedCurve: "P-256" })
        : generateKeyPairSync("rsa", { modulusLength: 2048 });
  }

  create(
    options: { challenge: string; user: { id: string } },
    lies: Lies = {},
  ) {
    this.userHandle = options.user.id;
    const jwk = this.keys.publicKey.export({ format: "jwk" });
    const part = (name: "x" | "y" | "n" | "e") =>
      Buffer.from(jwk[name]!, "base64url");
    // prettier-ignore
    const key: Cbor = jwk.kty === "EC"
      ? [[1, 2], [3, -7], [-1, 1], [-2, part("x")], [-3, part("y")]]
      : [[1, 3], [3, -257], [-1, part("n")], [-2, part("e")]];
    const authData = Buffer.concat([
      this.header(lies, ATTESTED),
      Buffer.from("bada5566a7aa401fbd9645619a55120d0010", "hex"),
      Buffer.from(this.id, "base64url"),
      cbor(key),
    ]);
    const object: Cbor = [
      ["fmt", "none"],
      ["attStmt", []],
      ["authData", authData],
    ];
    return this.credential({
      attestationObject: text(cbor(object)),
      clientDataJSON: text(
        clientData("webauthn.create", options.challenge, lies),
      ),
      transports: ["usb" as const],
    });
  }

  get(options: { challenge: string }, lies: Lies = {}) {
    const header = this.header(lies, 0);
    const data = clientData("webauthn.get", options.challenge, lies);
    const signed = Buffer.concat([header, sha256(data)]);
    return this.credential({
      authenticatorData: text(header),
      clientDataJSON: text(data),
      signature: text(sign("sha256", signed, this.keys.privateKey)),
      userHandle:
        lies.userId === undefined
          ? this.userHandle
          : text(Buffer.from(lies.userId)),
    });
  }

  private header(
    {
      rpId = "localhost",
      flags = PRESENT | VERIFIED,
      count = ++this.count,
    }: Lies,
    extra: number,
  ) {
    return Buffer.concat([
      sha256(rpId),
      Buffer.from([flags | extra, 0, 0, 0, count]),
    ]);
  }

  private credential<Response>(response: Response) {
    const { id } = this;
    return {
      id,
      rawId: id,
      type: "public-key" as const,
      response,
      clientExtensionResults: {},
    };
  }
}

function clientData(type: string, challenge: string, lies: Lies): Buffer {
  return Buffer.from(
    JSON.stringify({
      type: lies.type ?? type,
      challenge: lies.challenge ?? challenge,
      origin: lies.origin ?? ORIGIN,
    }),
  );
}
