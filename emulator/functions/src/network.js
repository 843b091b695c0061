// Leads a function's requests for this machine to where they go from Supabase's container, and
// keeps them in the function's sandbox, as `outbound.rs` of the platform does for hooks.
/* global Deno */

const { fetch: plainFetch } = globalThis;
const api = new URL(Deno.env.get("SUPABASE_URL"));
const apiPorts = [api.port, Deno.env.get("EMULATOR_CONFIGURED_PORT")];
const tag = Deno.env.get("EMULATOR_USER_AGENT_TAG");

/** Where a URL leads, if it names this machine other than as `SUPABASE_URL` does. */
function locate(url) {
  const base = api.href.replace(/\/$/, "");
  if (url?.protocol !== "http:" || url.href.startsWith(`${base}/`)) return;
  const isHere = ["host.docker.internal", "localhost", "127.0.0.1"].includes(
    url.hostname,
  );
  if (url.host === "kong:8000" || (isHere && apiPorts.includes(url.port)))
    return base + url.pathname + url.search;
  if (url.hostname === "host.docker.internal") url.hostname = "localhost";
  if (isHere) return url.href;
}

globalThis.fetch = (input, init) => {
  const given = input instanceof Request ? input : undefined;
  const url = locate(URL.parse(given?.url ?? input));
  if (!url) return plainFetch(input, init);
  const headers = new Headers(init?.headers ?? given?.headers);
  const agent = headers.get("user-agent") ?? navigator.userAgent;
  if (tag) headers.set("user-agent", `${agent} ${tag}`);
  return plainFetch(given ? new Request(url, given) : url, {
    ...init,
    headers,
  });
};
