// How the cost of common work grows with ten times the rows.
import { median, printTable, show, time } from "./figures.mjs";
import { post } from "./server.mjs";
import { ADMIN, ROWS, SCHEMA, sql, startEmulator } from "./supabase.mjs";

const UNINDEXED = `
  create table tags (note_id integer references notes on delete cascade);
  create table chain (id integer primary key, parent integer references chain on delete cascade);`;

const PITFALLS = `
  create extension btree_gist;
  create table stays (room int, nights int4range, exclude using gist (room with =, nights with &&));
  create table invoices (id int, number int unique);
  create function number_invoice() returns trigger language plpgsql as $$ begin
    select coalesce(max(number), 0) + 1 into new.number from invoices; return new; end $$;
  create trigger numbered before insert on invoices for each row execute function number_invoice();`;

/**
 * The milliseconds of each step, by name.
 * @param {string} binary
 * @param {number} rows
 * @returns {Promise<Record<string, number>>}
 */
async function measure(binary, rows) {
  const server = await startEmulator(binary, SCHEMA + UNINDEXED + PITFALLS);
  /** @type {(query: string) => Promise<number>} */
  const timeSql = (query) => time(() => sql(server, query));
  /** @type {(join: string) => Promise<number>} */
  const timeJoin = (join) =>
    time(async () => {
      const answer = await sql(server, `select count(*) from ${join}`);
      if (!new RegExp(`\\b${rows}\\b`).test(answer))
        throw new Error(`${join}: wrong answer ${answer}`);
    });
  const owner = "00000000-0000-4000-8000-000000000000";
  const numbers = Array.from({ length: rows }, (_, index) => index + 1);
  const values = numbers
    .map((n) => `('${owner}', 'note ${n}', ${n})`)
    .join(",");
  const comments = numbers.map((note_id) => ({ note_id, owner, body: "text" }));
  const byKey = {
    path: `/rest/v1/notes?id=eq.${rows / 2}&select=*,comments(*)`,
    headers: ADMIN,
  };

  const seed = await timeSql(
    `insert into notes (owner, title, amount) values ${values}`,
  );
  const bulk = await time(() =>
    server.send(post("/rest/v1/comments", ADMIN, comments)),
  );
  await sql(server, "insert into tags select id from notes");
  await sql(
    server,
    "insert into chain select id, nullif(id - 1, 0) from notes",
  );
  const figures = {
    "Seed with one INSERT": seed,
    "Bulk insert through REST": bulk,
    "Read by key with an embed": await median(501, () =>
      time(() => server.send(byKey)),
    ),
    "Join on an indexed key": await timeJoin(
      "notes join comments on note_id = notes.id",
    ),
    "Join on no index": await timeJoin("notes join tags on note_id = amount"),
    "Join on `BETWEEN`": await timeJoin(
      "notes join tags on note_id between amount - 0.5 and amount + 0.5",
    ),
    "Self-join delete of duplicates":
      await timeSql(`create table twins as select id, id / 2 as pair from notes;
      delete from twins a using twins b where a.pair = b.pair and a.id > b.id`),
    "Insert under an exclusion constraint": await timeSql(
      "insert into stays select amount % 10, int4range(amount, amount + 5) from notes",
    ),
    "`array_append` in a loop": await timeSql(`do $$ declare ids int[]; begin
      for n in 1..${rows} loop ids := array_append(ids, n); end loop; end $$`),
    "A trigger that takes `max() + 1`": await timeSql(
      "insert into invoices select id from notes",
    ),
    "Cascade to two tables, one unindexed": await timeSql(
      "delete from notes where true",
    ),
    "Cascade down an unindexed chain": await timeSql(
      "delete from chain where id = 1",
    ),
  };
  await server.stop();
  return figures;
}

/**
 * The median of each step over three servers.
 * @param {string} binary
 * @param {number} rows
 * @returns {Promise<Record<string, number>>}
 */
async function typical(binary, rows) {
  /** @type {Record<string, number>[]} */
  const runs = [];
  while (runs.length < 3) runs.push(await measure(binary, rows));
  /** @type {Record<string, number>} */
  const medians = {};
  for (const step of Object.keys(runs[0] ?? {}))
    medians[step] = await median(3, async (run) => runs[run]?.[step] ?? NaN);
  return medians;
}

/**
 * @param {string} binary
 * @returns {Promise<void>}
 */
export async function measureScaling(binary) {
  const small = await typical(binary, ROWS);
  const large = await typical(binary, ROWS * 10);
  printTable(
    ["", `${show(ROWS)} rows`, `${show(ROWS * 10)} rows`, "Growth"],
    Object.entries(small).map(([step, before]) => {
      const after = large[step] ?? NaN;
      return [
        step,
        show(before, " ms"),
        show(after, " ms"),
        show(after / before, " times"),
      ];
    }),
  );
}
