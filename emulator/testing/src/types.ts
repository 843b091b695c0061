/** The line that `emulator serve --json` prints once it is ready. */
export interface Status {
  api_url: string;
  db_url: string;
  mail_url: string;
  console_url: string;
  site_url: string;
  anon_key: string;
  service_role_key: string;
  publishable_key: string;
  secret_key: string;
  jwt_secret: string;
}

/** A mail or an SMS. */
export interface Message {
  id: string;
  /** In RFC 3339, by the sandbox's clock. */
  sent_at: string;
  channel: "email" | "sms";
  to: string;
  subject: string | null;
  text: string;
  html: string | null;
  code: string | null;
  link: string | null;
}

/** A rule for failing requests. */
export interface Fault {
  /** A prefix of the path and query, such as `/rest/v1/notes`. */
  path: string;
  method?: string;
  status?: number;
  /** A string is sent as it is, and anything else as JSON. */
  body?: unknown;
  delay_ms?: number;
  /** Closes the connection without an answer. */
  drop?: boolean;
  /** Fails the joining of realtime channels instead of HTTP requests. */
  join?: "timeout" | "mismatch";
  /** How often the rule fires. Without it, until the faults are cleared. */
  times?: number;
}

/** A canned answer to requests that the project makes. */
export interface Stub {
  /** A prefix of the URL, such as `https://api.stripe.com/v1/charges`. */
  url: string;
  method?: string;
  /** 200 unless set. */
  status?: number;
  headers?: Record<string, string>;
  /** A string is sent as it is, and anything else as JSON. */
  body?: unknown;
  delay_ms?: number;
  /** How often it answers. Without it, until the stubs are cleared. */
  times?: number;
}

/** A request that the project has made. */
export interface OutboundRequest {
  /** A database webhook's is `pg_net`. */
  source: "app" | "auth_hook" | "function" | "http" | "pg_net";
  method: string;
  url: string;
  /** With names in lower case. */
  headers: Record<string, string>;
  body: string;
  /** `null` if no answer came. */
  status: number | null;
}

/** An entry of the request log. */
export interface LoggedRequest {
  id: number;
  /** In milliseconds since 1970. */
  at: number;
  method: string;
  path: string;
  query: string;
  status: number;
  ms: number;
  role: string | null;
  user_id: string | null;
  /** Why the answer is what it is: the policies tried, a missing grant. */
  notes: string[];
}

/** What to make a user with. Every field has a default. */
export interface NewUser {
  /** A unique address at example.com, unless `phone` is given. */
  email?: string;
  phone?: string;
  password?: string;
  /** True unless set. */
  confirmed?: boolean;
  userMetadata?: Record<string, unknown>;
  appMetadata?: Record<string, unknown>;
  /** Gives the user a verified authenticator app. */
  totp?: boolean;
}

/** A user that a test made. */
export interface User {
  id: string;
  /** Empty for a user with only a phone. */
  email: string;
  phone: string;
  password: string;
}

/** A user: their email address, or anything with their id. */
export type Who = string | { id: string };

/** Whether a session has passed a second factor. */
export type Aal = "aal1" | "aal2";

/** What `POST /sandboxes` answers. */
export interface SandboxAddress {
  id: string;
  api_url: string;
  db_url: string;
  user_agent_tag: string;
}

/** Where a migration defines something. An object that none made has neither. */
interface Defined {
  file?: string;
  line?: number;
}

/** What has run, in all sandboxes together. Names are `schema.name`. */
export interface Coverage {
  /** One for each command of each policy. The counts are of rows. */
  policies: (Defined & {
    table: string;
    name: string;
    command: "SELECT" | "INSERT" | "UPDATE" | "DELETE";
    allowed: number;
    refused: number;
    /** What it could have done, and has not. */
    never: ("allowed" | "refused")[];
  })[];
  functions: (Defined & {
    name: string;
    calls: number;
    lines: { line: number; runs: number }[];
  })[];
  triggers: (Defined & { table: string; name: string; calls: number })[];
}

export interface RaceOptions {
  /** The most orders to try. By default, 100. */
  maxOrders?: number;
  /** Chooses which orders are tried where there are more than that. */
  seed?: number;
}

/** A race in which no order broke the check. */
export interface RaceResult {
  orders: number;
  /** Whether those were all the orders that there are. */
  exhaustive: boolean;
}

/** One thing that a call of a race did. */
export interface RaceStep {
  /** Its place in the list of calls, from 0. */
  call: number;
  /** Such as `INSERT public.bookings`, or `COMMIT`. */
  statement: string;
  /** The function that it is in, with the file and line. */
  place: string | null;
}
