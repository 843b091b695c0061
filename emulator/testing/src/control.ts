/** A refusal by the emulator. For SQL, `code` is the SQLSTATE. */
export class EmulatorError extends Error {
  override name = "EmulatorError";

  constructor(
    message: string,
    readonly status: number,
    readonly code?: string,
  ) {
    super(message);
  }
}

/** Calls a route with the service key, and throws unless it succeeds. */
export async function request<Answer>(
  method: string,
  url: string,
  key: string,
  body?: unknown,
): Promise<Answer> {
  const response = await fetch(url, {
    method,
    headers: {
      apikey: key,
      authorization: `Bearer ${key}`,
      "content-type": "application/json",
    },
    body: body === undefined ? undefined : JSON.stringify(body),
  });
  const text = await response.text();
  if (response.ok) return (text ? JSON.parse(text) : undefined) as Answer;
  const isJson = response.headers.get("content-type")?.includes("json");
  const refusal: Record<string, string | undefined> = isJson
    ? JSON.parse(text)
    : {};
  throw new EmulatorError(
    refusal.message ?? refusal.msg ?? `${method} ${url}: ${text}`,
    response.status,
    refusal.error_code ?? refusal.code,
  );
}
