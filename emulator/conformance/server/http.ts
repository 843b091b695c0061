import { request, type OutgoingHttpHeaders } from "node:http";

/** A GET that sends its path and headers, `Host` too, exactly as given. */
export function rawGet(
  origin: string,
  path: string,
  headers: OutgoingHttpHeaders = {},
) {
  return new Promise<{ status?: number; body: string }>((done, fail) => {
    request(origin, { path, headers }, async (response) => {
      const body = (await response.toArray()).join("");
      done({ status: response.statusCode, body });
    })
      .on("error", fail)
      .end();
  });
}
