// PocketBase, with the same tables, indexes, rules and rows as schema.sql gives the others.
import { execFileSync } from "node:child_process";
import { freePort, post, scratchFolder, Server } from "./server.mjs";
import { LOGIN, OWNERS, ROWS } from "./supabase.mjs";

const RULE = "owner = @request.auth.id";
const RULES = { listRule: RULE, viewRule: RULE, createRule: RULE };

const COLLECTIONS = [
  {
    ...RULES,
    id: "notes_collection",
    name: "notes",
    type: "base",
    fields: [
      { name: "owner", type: "text" },
      { name: "title", type: "text" },
      { name: "amount", type: "number" },
    ],
    indexes: ["create index notes_by_owner on notes (owner)"],
  },
  {
    ...RULES,
    name: "comments",
    type: "base",
    fields: [
      {
        name: "note",
        type: "relation",
        collectionId: "notes_collection",
        maxSelect: 1,
      },
      { name: "owner", type: "text" },
      { name: "body", type: "text" },
    ],
    indexes: ["create index comments_by_note on comments (note)"],
  },
];

const SEEDS = [
  `with recursive counter (n) as (select 1 union all select n + 1 from counter where n < ${ROWS})
   insert into notes (id, owner, title, amount)
   select printf('%015d', n), printf('%015d', (n - 1) % ${OWNERS}), 'note ' || n, n from counter`,
  "insert into comments (id, note, owner, body) select id, id, owner, 'comment ' || amount from notes",
];

const MIGRATION = `migrate((app) => {
  for (const fields of ${JSON.stringify(COLLECTIONS)}) app.save(new Collection(fields));
  for (const seed of ${JSON.stringify(SEEDS)}) app.db().newQuery(seed).execute();
});`;

/**
 * @param {string} binary
 * @returns {import("./compare.mjs").Contender}
 */
export function pocketBase(binary) {
  /** @type {import("./compare.mjs").Contender["prepare"]} */
  const prepare = async () => {
    const folder = scratchFolder({
      "migrations/1800000000_notes.js": MIGRATION,
    });
    const folders = ["--dir", "data", "--migrationsDir", "migrations"];
    // With no superuser, it would open a browser to make one.
    const superuser = [
      "superuser",
      "upsert",
      "admin@example.com",
      LOGIN.password,
    ];
    execFileSync(binary, [...superuser, ...folders], { cwd: folder });
    const port = await freePort();
    const server = new Server(
      port,
      [binary, "serve", "--http", `127.0.0.1:${port}`, ...folders],
      folder,
    );
    const health = { path: "/api/health", holds: "healthy", times: 1 };
    await server.start(health);

    const { email, password } = LOGIN;
    const owner = "0".repeat(15);
    const users = "/api/collections/users";
    await server.send(
      post(
        `${users}/records`,
        {},
        { ...LOGIN, id: owner, passwordConfirm: password },
      ),
    );
    const session = await server.send(
      post(`${users}/auth-with-password`, {}, { identity: email, password }),
    );
    const headers = { Authorization: JSON.parse(session).token };

    const notes = "/api/collections/notes/records";
    const page = `filter=owner%3D%22${owner}%22&perPage=50&skipTotal=1`;
    const loads = {
      health,
      read: {
        path: `${notes}/${"5001".padStart(15, "0")}`,
        headers,
        holds: '"note 5001"',
        times: 1,
      },
      embed: {
        path: `${notes}?${page}&expand=comments_via_note`,
        headers,
        holds: '"comment ',
        times: 50,
      },
      insert: {
        ...post(notes, headers, { owner, title: "new note", amount: 1 }),
        holds: '"new note"',
        times: 1,
      },
    };
    return { server, loads };
  };
  return { name: "PocketBase", prepare };
}
