import pg from "pg";
import { onTestFinished } from "vitest";

/** A node-postgres connection that closes when the test ends. */
export async function connect(url: string, config: pg.ClientConfig = {}) {
  const client = new pg.Client({ connectionString: url, ...config });
  client.on("error", () => {});
  await client.connect();
  onTestFinished(() => client.end());
  return client;
}

/** The first value of a query's first row. */
export async function value(
  client: pg.Client,
  text: string,
  values?: unknown[],
) {
  const { rows } = await client.query({ text, values, rowMode: "array" });
  return rows[0]?.[0];
}
