// Stands in for `http/server.ts` of Deno's standard library.
/* global Deno */

export async function serve(handler, { onError, signal } = {}) {
  const server = Deno.serve({ onError, signal }, (request, { remoteAddr }) =>
    handler(request, { localAddr: server.addr, remoteAddr }),
  );
  await server.finished;
}
