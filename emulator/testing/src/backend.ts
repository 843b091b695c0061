import { randomBytes, randomUUID } from "node:crypto";
import type { Session, SupabaseClient } from "@supabase/supabase-js";
import {
  installedClient,
  type ClientFactory,
  type ClientOptions,
} from "./clients.js";
import { fetchUnrouted, request } from "./control.js";
import { race, type RaceCheck } from "./race/index.js";
import type { Copy } from "./race/order.js";
import { UNROUTED } from "./routing/http.js";
import type {
  Aal,
  Fault,
  LoggedRequest,
  Message,
  NewUser,
  OutboundRequest,
  RaceOptions,
  RaceResult,
  SandboxAddress,
  Status,
  Stub,
  User,
  Who,
} from "./types.js";

const BASE32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

/** Told of each move of the clock: the new time, and the seconds skipped. */
export type ClockListener = (now: Date, skipped: number) => Promise<void>;

/** One database with its users, files, inbox and clock. */
export class Backend {
  readonly anonKey: string;
  readonly serviceRoleKey: string;
  /** Makes the clients that `anon`, `admin` and `as` return. */
  clientFactory: ClientFactory = installedClient;

  readonly #clients: SupabaseClient[] = [];
  readonly #messagesTaken = new Set<string>();
  readonly #clockListeners: ClockListener[] = [];

  constructor(
    readonly status: Status,
    readonly apiUrl: string,
    readonly dbUrl: string,
  ) {
    this.anonKey = status.anon_key;
    this.serviceRoleKey = status.service_role_key;
  }

  /** Calls a route of the control API, such as `control("GET", "/clock")`. */
  control<Answer = void>(
    method: string,
    route: string,
    body?: unknown,
  ): Promise<Answer> {
    const url = `${this.apiUrl}/_emulator/v1${route}`;
    return request(method, url, this.serviceRoleKey, body);
  }

  /** A new client that is signed out. */
  anon(options: ClientOptions = {}): SupabaseClient {
    return this.#client(this.anonKey, options);
  }

  /** A new client with the service role, which row security does not limit. */
  admin(options: ClientOptions = {}): SupabaseClient {
    return this.#client(this.serviceRoleKey, options);
  }

  /** A new client that is signed in as a user. */
  async as(
    who: Who,
    { aal, ...options }: ClientOptions & { aal?: Aal } = {},
  ): Promise<SupabaseClient> {
    const session = await this.session(who, { aal });
    const client = this.anon(options);
    const { error } = await client.auth.setSession(session);
    if (error) throw error;
    await client.realtime.setAuth();
    return client;
  }

  /** Makes a user through the admin API, so that the project's triggers run. */
  async createUser(user: NewUser = {}): Promise<User> {
    const { phone, password = "test-Password-1", confirmed = true } = user;
    const unique = `user-${randomUUID().slice(0, 8)}@example.com`;
    const made = await request<User>(
      "POST",
      `${this.apiUrl}/auth/v1/admin/users`,
      this.serviceRoleKey,
      {
        email: user.email ?? (phone ? undefined : unique),
        phone,
        password,
        email_confirm: confirmed && (Boolean(user.email) || !phone),
        phone_confirm: confirmed && Boolean(phone),
        user_metadata: user.userMetadata,
        app_metadata: user.appMetadata,
      },
    );
    if (user.totp) {
      const secret = Array.from(randomBytes(32), (byte) => BASE32[byte % 32]);
      await this.sql(
        `insert into auth.mfa_factors
           (id, user_id, friendly_name, factor_type, status, secret, created_at, updated_at)
         values (gen_random_uuid(), $1, 'Authenticator', 'totp', 'verified', $2, now(), now())`,
        [made.id, secret.join("")],
      );
    }
    return { id: made.id, email: made.email, phone: made.phone, password };
  }

  /** A session for a user, as signing in gives, without their password. */
  session(who: Who, { aal }: { aal?: Aal } = {}): Promise<Session> {
    return this.control("POST", "/sessions", { ...identify(who), aal });
  }

  /**
   * A token as the provider in `auth.third_party` would give it. Pass it to a
   * client as `anon({ accessToken: async () => token })`.
   */
  async thirdPartyToken(claims: Record<string, unknown>): Promise<string> {
    const route = "/third-party-tokens";
    return (await this.control<{ token: string }>("POST", route, claims)).token;
  }

  /** The code that a user's authenticator app, or a secret, shows now. */
  async totp(source: Who | { secret: string }): Promise<string> {
    const isSecret = typeof source === "object" && "secret" in source;
    const body = isSecret ? { secret: source.secret } : identify(source);
    return (await this.control<{ code: string }>("POST", "/totp", body)).code;
  }

  /** Runs SQL as `postgres`, or as a user, and gives the rows as objects. */
  async sql<Row = Record<string, unknown>>(
    query: string,
    params: unknown[] = [],
    { as, aal }: { as?: Who; aal?: Aal } = {},
  ): Promise<Row[]> {
    const { columns, rows } = await this.control<{
      columns: string[];
      rows: unknown[][];
    }>("POST", "/sql", {
      query,
      params,
      as: typeof as === "object" ? as.id : as,
      aal,
    });
    return rows.map(
      (row) =>
        Object.fromEntries(columns.map((name, at) => [name, row[at]])) as Row,
    );
  }

  /** The mail and SMS sent so far, newest first. */
  inbox(to?: string): Promise<Message[]> {
    const query = to === undefined ? "" : `?to=${encodeURIComponent(to)}`;
    return this.control("GET", `/inbox${query}`);
  }

  /**
   * The newest message to an address or number. It waits for one that an
   * earlier call has not already seen.
   */
  async waitForMessage(
    to: string,
    { timeout = 10_000 }: { timeout?: number } = {},
  ): Promise<Message> {
    const query = new URLSearchParams({ to, wait_ms: String(timeout) });
    const seen = (await this.inbox(to)).find(({ id }) =>
      this.#messagesTaken.has(id),
    );
    if (seen) query.set("after", seen.id);
    const [message] = await this.control<Message[]>("GET", `/inbox?${query}`);
    if (!message) throw new Error(`No message came to ${to} in ${timeout} ms.`);
    this.#messagesTaken.add(message.id);
    return message;
  }

  /** The link in the next message to an address. */
  async waitForLink(to: string): Promise<string> {
    const { link } = await this.waitForMessage(to);
    if (!link) throw new Error(`The message to ${to} has no link.`);
    return link;
  }

  /** The one-time code in the next message to an address or number. */
  async waitForCode(to: string): Promise<string> {
    const { code } = await this.waitForMessage(to);
    if (!code) throw new Error(`The message to ${to} has no code.`);
    return code;
  }

  /** Empties the inbox. */
  clearInbox(): Promise<void> {
    return this.control("DELETE", "/inbox");
  }

  /** The time behind tokens, codes, signed URLs, cron and `now()`. */
  async now(): Promise<Date> {
    return new Date((await this.control<{ now: string }>("GET", "/clock")).now);
  }

  /** Moves the clock forward. */
  advanceClock(seconds: number): Promise<Date> {
    return this.#moveClock({ advance_seconds: seconds }, seconds);
  }

  /** Sets the clock. It runs on from there. */
  setClock(time: Date | string): Promise<Date> {
    return this.#moveClock({ set: new Date(time).toISOString() }, 0);
  }

  /** Keeps another clock, such as a page's, in step with this one. */
  onClockMoved(listener: ClockListener): void {
    this.#clockListeners.push(listener);
  }

  /** Makes matching requests fail, wait or get a canned answer. */
  fault(fault: Fault): Promise<void> {
    return this.control("POST", "/faults", fault);
  }

  /** Removes every fault. */
  clearFaults(): Promise<void> {
    return this.control("DELETE", "/faults");
  }

  /** Answers matching requests of functions, the database, hooks and the app's server. */
  stub(stub: Stub): Promise<void> {
    return this.control("POST", "/outbound", stub);
  }

  /** Those requests, stubbed or not, newest first. With `wait_ms`, it waits for a first. */
  outbound({ wait_ms = 0 }: { wait_ms?: number } = {}): Promise<
    OutboundRequest[]
  > {
    return this.control("GET", `/outbound?wait_ms=${wait_ms}`);
  }

  /** Drops every realtime socket, as a lost network would. */
  disconnectRealtime(): Promise<void> {
    return this.control("POST", "/realtime/disconnect");
  }

  /** The latest requests, newest first. */
  requests(): Promise<LoggedRequest[]> {
    return this.control("GET", "/requests");
  }

  /** Goes back to the migrations and seeds. */
  reset(): Promise<void> {
    return this.control("POST", "/reset");
  }

  /** Keeps the present state under a name that the whole server shares. */
  snapshot(name: string): Promise<void> {
    return this.control("PUT", `/snapshots/${encodeURIComponent(name)}`);
  }

  /** Goes back to a snapshot. */
  restore(name: string): Promise<void> {
    const route = `/snapshots/${encodeURIComponent(name)}/restore`;
    return this.control("POST", route);
  }

  /**
   * Runs two or three calls under each order of their SQL statements, each time in
   * a fresh copy of this backend, and then `check`. If any order breaks the check, it
   * throws a `RaceError` with the shortest. The calls must use the copy that they get.
   */
  async race(
    calls: ((copy: Backend) => unknown)[],
    check: RaceCheck<Backend>,
    options: RaceOptions = {},
  ): Promise<RaceResult> {
    const from = `race-${randomUUID()}`;
    await this.snapshot(from);
    try {
      return await race(() => this.#copy(from), calls, check, options);
    } finally {
      await this.control("DELETE", `/snapshots/${from}`);
    }
  }

  /** Closes the sockets of the clients made here. */
  protected async closeClients(): Promise<void> {
    const clients = this.#clients.splice(0);
    await Promise.all(clients.map((client) => client.removeAllChannels()));
  }

  async #copy(from: string): Promise<Copy<Backend>> {
    const { id, api_url, db_url } = await this.control<SandboxAddress>(
      "POST",
      "/sandboxes",
      { from },
    );
    const backend = new Backend(this.status, api_url, db_url);
    backend.clientFactory = this.clientFactory;
    return {
      backend,
      id,
      control: backend.control.bind(backend),
      delete: async () => {
        await backend.closeClients();
        await this.control("DELETE", `/sandboxes/${id}`);
      },
    };
  }

  #client(key: string, options: ClientOptions): SupabaseClient {
    const auth = { persistSession: false, autoRefreshToken: false };
    const client = this.clientFactory(this.apiUrl, key, {
      ...options,
      ...(this.apiUrl === this.status.api_url && unrouted(options)),
      auth: { ...auth, ...options.auth },
    });
    this.#clients.push(client);
    return client;
  }

  async #moveClock(move: object, skipped: number): Promise<Date> {
    const answer = await this.control<{ now: string }>("POST", "/clock", move);
    const now = new Date(answer.now);
    await Promise.all(this.#clockListeners.map((tell) => tell(now, skipped)));
    return now;
  }
}

function identify(who: Who): { email: string } | { user_id: string } {
  return typeof who === "string" ? { email: who } : { user_id: who.id };
}

/** Keeps a client of the main database there while a test has a sandbox. */
function unrouted({ global, realtime }: ClientOptions): ClientOptions {
  return {
    global: { fetch: fetchUnrouted, ...global },
    realtime: { ...realtime, params: { ...realtime?.params, [UNROUTED]: "1" } },
  };
}
