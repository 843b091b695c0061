// Leads a function's requests for this machine to where they go from Supabase's container, and
// keeps them in the function's sandbox, as `outbound.rs` of the platform does for hooks.
// Any request that is not for the emulator may be answered by a stub, and is recorded.
/* global sandbox */

const { fetch: plainFetch } = globalThis;

/** The emulator keeps no more of a body. */
const KEPT_BODY = 2 ** 20;
const FROM_CONTAINER = ["host.docker.internal", "172.17.0.1"];
const GATEWAY = /^(kong|api\.supabase\.internal|supabase_kong_.*):8000$/;

const isOwnUrl = (url) => url.startsWith(`${sandbox.variables.SUPABASE_URL}/`);

/** Where a URL leads, if it names this machine other than as `SUPABASE_URL` does. */
function locate(url) {
  const base = sandbox.variables.SUPABASE_URL;
  const apiPorts = [new URL(base).port, sandbox.configuredPort];
  if (url.protocol !== "http:" || isOwnUrl(url.href)) return;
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

/** Sends a request, to `local` if its URL names this machine. */
function send(local, input, init) {
  if (!local) return plainFetch(input, init);
  const moved = input instanceof Request ? new Request(local, input) : local;
  const request = new Request(moved, init);
  const agent = request.headers.get("user-agent") ?? navigator.userAgent;
  if (sandbox.tag) request.headers.set("user-agent", `${agent} ${sandbox.tag}`);
  return plainFetch(request);
}

async function askEmulator(route, body) {
  const response = await plainFetch(`${sandbox.control}/outbound/${route}`, {
    method: "POST",
    headers: { apikey: sandbox.variables.SUPABASE_SERVICE_ROLE_KEY },
    body: JSON.stringify(body),
  });
  const answer = await response.json();
  if (!response.ok) throw new TypeError(answer.message);
  return answer;
}

/** Reading all of an upload would count towards the function's limits. */
async function startOfBody({ body }) {
  const [reader, chunks] = [body?.getReader(), []];
  for (let room = KEPT_BODY; reader && room > 0;) {
    const { done, value } = await reader.read();
    if (done) break;
    chunks.push(value.subarray(0, room));
    room -= value.length;
  }
  // For a clone, this settles only once the original has been sent.
  reader?.cancel().catch(() => {});
  return new Blob(chunks).text();
}

async function answerOf(stub, { method, signal, url }) {
  await new Promise((resume) => {
    setTimeout(resume, stub.delay_ms);
    signal.addEventListener("abort", resume);
    if (signal.aborted) resume();
  });
  signal.throwIfAborted();
  const body = stub.body && method !== "HEAD" ? stub.body : null;
  return Object.defineProperty(new Response(body, stub), "url", { value: url });
}

globalThis.fetch = async function fetch(input, init) {
  const given = input instanceof Request ? input : undefined;
  const url = URL.parse(given?.url ?? input);
  if (!/^https?:$/.test(url?.protocol)) return plainFetch(input, init);
  const local = locate(new URL(url));
  if (isOwnUrl(local ?? url.href)) return send(local, input, init);
  const copy = new Request(given?.clone() ?? input, init);
  copy.signal.throwIfAborted();
  const intent = { method: copy.method, url: url.href };
  const stub = await askEmulator("match", intent);
  // A stream can be read once, and a request that goes out needs it.
  const isStream = Symbol.asyncIterator in Object(init?.body);
  const body = isStream && !stub ? "" : await startOfBody(copy);
  const record = (status) =>
    askEmulator("records", {
      ...intent,
      source: "function",
      headers: Object.fromEntries(copy.headers),
      body,
      status,
    }).catch(() => {});
  if (stub) return record(stub.status).then(() => answerOf(stub, copy));
  let response;
  try {
    return (response = await send(local, input, init));
  } finally {
    await record(response?.status ?? null);
  }
};
