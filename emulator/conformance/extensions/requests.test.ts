// Requests from SQL to the developer's own app.
import { expect } from "vitest";
import { json, startEndpoint } from "../harness/endpoint.js";
import { testOn } from "../harness/index.js";

const test = testOn({
  "migrations/1_requests.sql": `
    create extension if not exists pg_net with schema extensions;
    create extension http with schema extensions;
    create table orders (id int primary key);
    create function count_orders() returns text language sql as $$
      select content from extensions.http_get('http://kong:8000/rest/v1/orders?select=id')
    $$;`,
});

const RESPONSES =
  "select status_code, content, timed_out, error_msg from net._http_response";

test("a webhook reaches the app, with the tag of its sandbox", async ({
  sandbox,
}) => {
  const app = await startEndpoint(json({ ok: true }, 202));
  await sandbox.sql(`
    create trigger announce after insert on orders for each row
    execute function supabase_functions.http_request(
      'http://host.docker.internal:${app.port}/orders', 'POST', '{"x-key": "k"}', '{"v": "1"}', '5000');
    insert into orders values (1)`);
  await expect
    .poll(() => sandbox.sql(RESPONSES))
    .toMatchObject([{ status_code: 202, content: '{"ok":true}' }]);
  expect(app.requests).toMatchObject([
    {
      url: "/orders?v=1",
      headers: {
        host: `host.docker.internal:${app.port}`,
        "x-key": "k",
        "user-agent": `pg_net ${sandbox.userAgentTag}`,
      },
    },
  ]);
  expect(JSON.parse(app.requests[0]!.body)).toMatchObject({
    type: "INSERT",
    record: { id: 1 },
  });
});

test("an app that is slow, or is not running, is an error as in libcurl", async ({
  sandbox,
}) => {
  const app = await startEndpoint(() => {});
  const url = `http://localhost:${app.port}`;
  await sandbox.sql("select net.http_get($1, timeout_milliseconds => 50)", [
    url,
  ]);
  await expect
    .poll(() => sandbox.sql(RESPONSES))
    .toMatchObject([{ timed_out: true }]);
  await expect(
    sandbox.sql(
      `select http_set_curlopt('CURLOPT_TIMEOUT_MS', '50'); select http_get('${url}')`,
    ),
  ).rejects.toThrow("Operation timed out after 50 milliseconds");
  await expect(
    sandbox.sql(`set statement_timeout = 100; select http_get('${url}')`),
  ).rejects.toThrow("statement timeout");

  app.close();
  await sandbox.sql(
    `delete from net._http_response; select net.http_get('${url}')`,
  );
  await expect
    .poll(() => sandbox.sql(RESPONSES))
    .toMatchObject([{ error_msg: "Couldn't connect to server" }]);
  await expect(sandbox.sql(`select http_get('${url}')`)).rejects.toThrow(
    `Failed to connect to localhost port ${app.port}`,
  );
});

test.for([
  ['http_get($1, \'{"q": "a b"}\')', "GET /x?q=a+b undefined "],
  [
    'http_post($1, \'{"q": "é"}\'::jsonb)',
    "POST /x application/x-www-form-urlencoded q=%C3%A9",
  ],
  ["http_put($1, 'नमस्ते', 'text/plain')", "PUT /x text/plain नमस्ते"],
  ["http_delete($1)", "DELETE /x undefined "],
  [
    "http(('patch', $1, array[http_header('Content-Type', 'a/b')], 'a/b', '1')::http_request)",
    "PATCH /x a/b 1",
  ],
])("%s waits for its answer", async ([call, sent], { sandbox }) => {
  const app = await startEndpoint((response, { method, url, headers, body }) =>
    response
      .writeHead(418, { "content-type": "text/plain" })
      .end(`${method} ${url} ${headers["content-type"]} ${body}`),
  );
  expect(
    await sandbox.sql(`select * from ${call}`, [
      `http://127.0.0.1:${app.port}/x`,
    ]),
  ).toEqual([
    {
      status: 418,
      content_type: "text/plain",
      content: sent,
      headers: expect.arrayContaining([
        { field: "content-type", value: "text/plain" },
      ]),
    },
  ]);
});

test("a redirect is followed, but not to another machine", async ({
  sandbox,
}) => {
  const places: Record<string, string> = {
    "/old": "/new",
    "/away": "http://hooks.invalid/",
    "/loop": "/loop",
  };
  const app = await startEndpoint((response, { url }) =>
    url! in places
      ? response.writeHead(308, { location: places[url!] }).end()
      : response.end("here"),
  );
  const get = (path: string) =>
    sandbox.sql(
      `select content from http_get('http://localhost:${app.port}${path}')`,
    );
  expect(await get("/old")).toEqual([{ content: "here" }]);
  await expect(get("/away")).rejects.toThrow("Could not resolve host");
  await expect(get("/loop")).rejects.toThrow("Maximum (5) redirects followed");
});

test("many requests that call the emulator back all reach their own sandbox", async ({
  sandbox,
}) => {
  await sandbox.sql("insert into orders values (7)");
  const client = sandbox.admin();
  await client.rpc("count_orders");
  const answers = await Promise.all(
    Array.from({ length: 20 }, () => client.rpc("count_orders")),
  );
  expect(new Set(answers.map(({ data }) => data))).toEqual(
    new Set(['[{"id":7}]']),
  );
});
