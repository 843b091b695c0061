// Node's HTTP modules. They are slow to load, so only a function that may use them pays.
/* global settings, serve, loopback, announce, isOwnUrl */

if (settings.usesNode) {
  const [http, https] = ["node:http", "node:https"].map((name) =>
    globalThis.process.getBuiltinModule(name),
  );

  // Express and its kin listen by themselves.
  const { listen: listenOn } = http.Server.prototype;
  http.Server.prototype.listen = function (...values) {
    const callback = values.find((value) => typeof value === "function");
    this.once("listening", () => announce(this.address()));
    return listenOn.call(this, loopback.port, loopback.hostname, callback);
  };

  // A client's request goes to a relay in this process, which sends it on with `fetch`. So it is
  // led, stubbed and recorded as any other, whichever way this Deno implements the client.
  const [TARGET, FAILURE] = ["x-emulator-target", "x-emulator-failure"];
  const { request: plainRequest } = http;
  const { fetch: ledFetch } = globalThis;
  let relay;

  const pass = async (request) => {
    const headers = new Headers(request.headers);
    const url = headers.get(TARGET);
    for (const name of [TARGET, "host", "connection", "transfer-encoding"])
      headers.delete(name);
    const bytes = await request.bytes();
    const body = bytes.length > 0 ? bytes : null;
    const { method } = request;
    try {
      return await ledFetch(url, { method, headers, body, redirect: "manual" });
    } catch (error) {
      return new Response(null, {
        headers: { [FAILURE]: encodeURIComponent(error.message) },
      });
    }
  };

  const relayed =
    (protocol, plain) =>
    (...values) => {
      const callback = values.find((value) => typeof value === "function");
      const hasUrl = typeof values[0] === "string" || values[0] instanceof URL;
      const given = hasUrl ? new URL(values[0]) : undefined;
      const options = {
        hostname: given?.hostname,
        port: given?.port,
        path: given && given.pathname + given.search,
        ...values[hasUrl ? 1 : 0],
      };
      const host = options.hostname ?? options.host ?? "localhost";
      const port = options.port ? `:${options.port}` : "";
      const url = URL.parse(
        `${protocol}//${host}${port}${options.path ?? "/"}`,
      );
      const names = Object.keys(options.headers ?? {}).join(" ");
      // `fetch` cannot upgrade a connection, or take its certificates.
      const { ca, cert, pfx, socketPath } = {
        ...options.agent?.options,
        ...options,
      };
      const isSpecial = ca || cert || pfx || socketPath || given?.username;
      if (!url || isSpecial || /\bupgrade\b/i.test(names) || isOwnUrl(url.href))
        return plain(...values);
      relay ??= serve({ ...loopback, onListen() {} }, pass);
      const { method, headers, auth, signal, timeout } = options;
      const outgoing = plainRequest(
        {
          ...loopback,
          port: relay.addr.port,
          method,
          headers,
          auth,
          signal,
          timeout,
        },
        callback,
      );
      outgoing.setHeader(TARGET, url.href);
      const emit = outgoing.emit.bind(outgoing);
      outgoing.emit = (event, ...details) => {
        const [subject] = details;
        // Some clients wait for this before they write.
        if (event === "socket" && protocol === "https:" && subject.connecting)
          subject.once("connect", () => subject.emit("secureConnect"));
        const failure = event === "response" && subject.headers[FAILURE];
        if (!failure) return emit(event, ...details);
        subject.resume();
        return emit("error", new Error(decodeURIComponent(failure)));
      };
      return outgoing;
    };

  for (const [protocol, module] of Object.entries({
    "http:": http,
    "https:": https,
  })) {
    const request = (module.request = relayed(protocol, module.request));
    module.get = (...values) => {
      const outgoing = request(...values);
      outgoing.end();
      return outgoing;
    };
  }
  try {
    globalThis.process.getBuiltinModule("node:module").syncBuiltinESMExports();
  } catch {
    // Older releases lack it, and on 2.4 `import { request }` keeps the original.
  }
}
