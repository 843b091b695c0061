// Imports with only npm in reach, and then with nothing. The registry and the proxy are the test's own.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Backend } from "supabase-emulator";
import { expect, test } from "vitest";
import { denoSetting } from "../harness/deno.js";
import { json, startEndpoint } from "../harness/endpoint.js";
import { Workspace } from "../harness/index.js";

/** A project whose npm has `word` and `@supabase/word`, whose JSR has no `absent`, and that reaches nothing else. */
async function startProject(functions: Record<string, string>) {
  const workspace = new Workspace(functions);
  workspace.write({
    "package/package.json":
      '{"type": "module", "version": "1.2.3", "main": "index.js"}',
    "package/index.js": 'export default "from npm";',
    "package/more.js": 'export default "more";',
  });
  const tarball = execFileSync("tar", ["cz", "package"], {
    cwd: workspace.path,
  });
  const registry = await startEndpoint((response, request) => {
    const name = decodeURIComponent(request.url!.slice(1));
    if (name.endsWith(".tgz")) return void response.end(tarball);
    if (name.startsWith("jsr/") && !name.includes("absent"))
      return void response.writeHead(403).end();
    if (!/^(@supabase\/)?word$/.test(name))
      return json({}, 404)(response, request);
    const dist = {
      tarball: `http://127.0.0.1:${registry.port}/${name}.tgz`,
      shasum: createHash("sha1").update(tarball).digest("hex"),
    };
    const versions = { "1.2.3": { version: "1.2.3", dist } };
    json({ name, versions, "dist-tags": { latest: "1.2.3" } })(
      response,
      request,
    );
  });
  const here = `http://127.0.0.1:${registry.port}`;
  workspace.writeProject({
    "emulator.toml": denoSetting(),
    // The endpoint hangs up on a request for a tunnel.
    "functions/.env": `NPM_CONFIG_REGISTRY=${here}\nJSR_URL=${here}/jsr/\nHTTPS_PROXY=${here}\nXDG_CACHE_HOME=${workspace.path}/cache`,
  });
  return { workspace, registry };
}

const call = (backend: Backend, name: string) =>
  fetch(`${backend.apiUrl}/functions/v1/${name}`, {
    headers: { apikey: backend.anonKey },
  });

const STANDING_IN = {
  "functions/deno.json": JSON.stringify({
    imports: {
      "std/": "https://deno.land/std@0.168.0/",
      "@/": "./_shared/",
      word: "npm:word@1",
    },
  }),
  "functions/_shared/more.ts":
    'export { default } from "https://esm.sh/v135/word@1/more.js?target=deno";',
  "functions/hello/index.ts": `import "jsr:@supabase/functions-js/edge-runtime.d.ts";
    import { serve } from "std/http/server.ts";
    import { encode } from "std/encoding/base64.ts";
    import type { Never } from "https://types.invalid/never.ts";
    import jsr from "jsr:@supabase/word@1";
    import mapped from "word";
    import more from "@/more.ts";
    serve(async (_, { remoteAddr }) => {
      const { default: late } = await import("https://esm.sh/word");
      return Response.json([jsr, mapped, more, late, encode("é"), remoteAddr.hostname]);
    });`,
};
const ANSWER = [
  "from npm",
  "from npm",
  "more",
  "from npm",
  "w6k=",
  "127.0.0.1",
];

test("npm and our own serve stand in for hosts that are out of reach, and the log says so", async () => {
  const { workspace } = await startProject({
    ...STANDING_IN,
    "functions/absent/index.ts":
      'import "jsr:@supabase/absent"; Deno.serve(() => new Response());',
    "functions/stranger/index.ts":
      'import "jsr:@some/word"; Deno.serve(() => new Response());',
  });
  const server = await workspace.serve();
  expect(await (await call(server, "hello")).json()).toEqual(ANSWER);
  const log = async () =>
    JSON.stringify(await server.control("GET", "/requests?events=true"));
  expect(await log()).toContain(
    "hello: jsr:@supabase/word@1 is out of reach, so npm:@supabase/word@1 stands in.",
  );
  expect(await log()).toContain(
    "http/server.ts is out of reach, so the emulator's own stands in.",
  );
  // JSR says that it has no such package, and nothing says whose the other is on npm.
  for (const name of ["absent", "stranger"]) {
    expect((await call(server, name)).status).toBe(503);
    expect((await server.requests())[0]?.notes.join()).toContain("JSR package");
  }
});

test("check names what is not cached, functions cache stores it, and then nothing needs the network", async () => {
  const { workspace, registry } = await startProject(STANDING_IN);
  const uncached = async () => {
    const { stdout } = await workspace.run(["check", "--json"]);
    const { problems } = JSON.parse(stdout);
    return problems.filter((it: { message: string }) =>
      /import/.test(it.message),
    );
  };
  expect(await uncached()).toContainEqual({
    severity: "warning",
    file: "functions/hello/index.ts",
    line: 5,
    code: null,
    message:
      "the import jsr:@supabase/word@1 is not cached, so it needs the network. Run `emulator functions cache`.",
  });
  expect(
    registry.requests.filter(({ url }) => !url!.startsWith("/jsr/")),
  ).toEqual([]);
  const cached = await workspace.run(["functions", "cache"]);
  expect(cached).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^1 of 1 functions .*\.emulator.deno\n$/),
    stderr: expect.stringContaining("npm:word stands in"),
  });
  expect(await uncached()).toEqual([]);
  registry.respond = (response) => void response.destroy();
  expect(await (await call(await workspace.serve(), "hello")).json()).toEqual(
    ANSWER,
  );
});

test("functions cache fails on an import that it cannot store, and on an unknown function", async () => {
  const { workspace } = await startProject({
    "functions/hello/index.ts":
      '\nimport "https://deno.land/x/other/mod.ts";\nimport "./gone.ts";',
  });
  const { code, stderr } = await workspace.run(["functions", "cache", "hello"]);
  expect(code).toBe(1);
  expect(stderr).toMatch(
    /hello\/index.ts:2.*x\/other\/mod.ts is out of reach/s,
  );
  expect(stderr).toContain("gone.ts does not load: Module not found");
  expect(existsSync(join(workspace.path, ".emulator/deno"))).toBe(false);
  expect(await workspace.run(["functions", "cache", "other"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("There is no functions/other/index.ts"),
  });
});
