import type { Backend } from "../../lib/backend";

export const MAX_LISTED = 200;

export interface User {
  id: string;
  name: string;
  confirmed: boolean;
  created_at: string | null;
  last_sign_in_at: string | null;
  user_metadata: unknown;
  app_metadata: unknown;
}

export interface Factor {
  id: string;
  friendly_name: string | null;
  factor_type: string;
  status: string;
  secret: string | null;
  /** What an authenticator app shows now, by the sandbox's clock. */
  code?: string;
}

export interface Session {
  id: string;
  aal: string | null;
  created_at: string | null;
  user_agent: string | null;
}

const USERS = `
  select id, coalesce(nullif(email, ''), nullif(phone, ''), 'Anonymous') as name,
    confirmed_at is not null as confirmed, created_at, last_sign_in_at,
    raw_user_meta_data as user_metadata, raw_app_meta_data as app_metadata
  from auth.users
  where strpos(lower(concat_ws(' ', id, email, phone, (
    select string_agg(value, ' ' order by key)
    from jsonb_each_text(case jsonb_typeof(raw_user_meta_data) when 'object' then raw_user_meta_data end)
    where key ilike '%name%'
  ))), lower(trim($1))) > 0
  order by created_at desc, email limit ${MAX_LISTED}`;

const FACTORS = `
  select id, friendly_name, factor_type, status, secret
  from auth.mfa_factors where user_id = $1 order by created_at`;

const SESSIONS = `
  select id, aal, created_at, user_agent
  from auth.sessions where user_id = $1 order by created_at desc limit ${MAX_LISTED}`;

export function listUsers(backend: Backend, search: string): Promise<User[]> {
  return backend.rows(USERS, [search]);
}

export async function listFactors(
  backend: Backend,
  user: string,
): Promise<Factor[]> {
  const withCode = async (factor: Factor): Promise<Factor> => {
    if (factor.factor_type !== "totp") return factor;
    const current = backend.control<{ code: string }>("POST", "/totp", {
      secret: factor.secret,
    });
    // A seed may hold a secret that is not base32.
    return { ...factor, ...(await current.catch(() => ({}))) };
  };
  return Promise.all(
    (await backend.rows<Factor>(FACTORS, [user])).map(withCode),
  );
}

export function listSessions(
  backend: Backend,
  user: string,
): Promise<Session[]> {
  return backend.rows(SESSIONS, [user]);
}

export function endSession(
  backend: Backend,
  session: string,
): Promise<unknown> {
  return backend.sql("delete from auth.sessions where id = $1", [session]);
}

export function deleteUser(backend: Backend, user: string): Promise<unknown> {
  return backend.fetch("DELETE", `/auth/v1/admin/users/${user}`, {});
}
