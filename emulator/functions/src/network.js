// Leads a function's requests for this machine to where they go from Supabase's container, and
// keeps them in the function's sandbox, as `outbound.rs` of the platform does for hooks.
/* global Deno */

const { fetch: plainFetch } = globalThis;
const api = new URL(Deno.env.get("SUPABASE_URL"));
const apiPorts = [api.port, Deno.env.get("EMULATOR_CONFIGURED_PORT")];
const tag = Deno.env.get("EMULATOR_USER_AGENT_TAG");

const FROM_CONTAINER = ["host.docker.internal", "172.17.0.1"];
const GATEWAY = /^(kong|api\.supabase\.internal|supabase_kong_.*):8000$/;

/** Where a URL leads, if it names this machine other than as `SUPABASE_URL` does. */
function locate(url) {
  const base = api.href.replace(/\/$/, "");
  if (url?.protocol !== "http:" || url.href.startsWith(`${base}/`)) return;
  const isHere = [
    ...FROM_CONTAINER,
    "localhost",
    "127.0.0.1",
    "[::1]",
  ].includes(url.hostname);
  if (GATEWAY.test(url.host) || (isHere && apiPorts.includes(url.port)))
    return base + url.pathname + url.search;
  if (FROM_CONTAINER.includes(url.hostname)) url.hostname = "localhost";
  if (isHere) return url.href;
}

globalThis.fetch = (input, init) => {
  const given = input instanceof Request ? input : undefined;
  const url = locate(URL.parse(given?.url ?? input));
  if (!url) return plainFetch(input, init);
  const request = new Request(given ? new Request(url, given) : url, init);
  const agent = request.headers.get("user-agent") ?? navigator.userAgent;
  if (tag) request.headers.set("user-agent", `${agent} ${tag}`);
  return plainFetch(request);
};
