import { PAGE_SIZE } from "../../components/Pager";
import type { Actor, Backend, Cell, SqlResult } from "../../lib/backend";
import { counted } from "../../lib/format";

export interface Relation {
  oid: string;
  schema: string;
  name: string;
  is_view: boolean;
  row_security: boolean;
}

export interface Column {
  name: string;
  type: string;
  nullable: boolean;
  generated: boolean;
  is_key: boolean;
}

export interface Page extends SqlResult {
  total: number;
}

/** Values by column. */
export type Values = Record<string, Cell>;

const RELATIONS = `
  select c.oid::text as oid, n.nspname as schema, c.relname as name,
    c.relkind in ('v', 'm') as is_view, c.relrowsecurity as row_security
  from pg_class c join pg_namespace n on n.oid = c.relnamespace
  where c.relkind in ('r', 'p', 'v', 'm') and n.nspname !~ '^(pg_|information_schema$)'
  order by n.nspname <> 'public', n.nspname, c.relname`;

const COLUMNS = `
  select a.attname as name, format_type(a.atttypid, a.atttypmod) as type,
    not a.attnotnull as nullable, a.attgenerated <> '' or a.attidentity = 'a' as generated,
    coalesce(a.attnum = any (k.conkey), false) as is_key
  from pg_attribute a left join pg_constraint k on k.conrelid = a.attrelid and k.contype = 'p'
  where a.attrelid = $1::oid and a.attnum > 0 and not a.attisdropped
  order by a.attnum`;

const quote = (name: string): string => `"${name.replaceAll('"', '""')}"`;
const target = ({ schema, name }: Relation): string =>
  `${quote(schema)}.${quote(name)}`;

/** `"a" = $1`, `"b" = $2`, with `skip` parameters before them. */
function equalities(values: Values, skip = 0): string[] {
  return Object.keys(values).map(
    (name, index) => `${quote(name)} = $${skip + index + 1}`,
  );
}

export function listRelations(backend: Backend): Promise<Relation[]> {
  return backend.rows(RELATIONS);
}

export function listColumns(
  backend: Backend,
  relation: Relation,
): Promise<Column[]> {
  return backend.rows(COLUMNS, [relation.oid]);
}

const POLICIES = `
  select policyname as name from pg_policies
  where schemaname = $1 and tablename = $2 and cmd in ('ALL', 'SELECT') order by 1`;

async function countRows(
  backend: Backend,
  relation: Relation,
  actor?: Actor,
): Promise<number> {
  const { rows } = await backend.sql(
    `select count(*) from ${target(relation)}`,
    [],
    actor,
  );
  return Number(rows[0]?.[0]);
}

/** Says how many rows the viewer cannot see, if any, and which policies there are. */
async function explainHidden(
  backend: Backend,
  relation: Relation,
  visible: number,
): Promise<string[]> {
  const stored = relation.row_security
    ? await countRows(backend, relation)
    : visible;
  if (stored <= visible) return [];
  const policies = await backend.rows<{ name: string }>(POLICIES, [
    relation.schema,
    relation.name,
  ]);
  const names = policies.map(({ name }) => `"${name}"`).join(", ") || "none";
  return [
    `Row security hides ${stored - visible} of ${counted(stored, "row")}. Policies for SELECT: ${names}.`,
  ];
}

export async function readPage(
  backend: Backend,
  relation: Relation,
  columns: Column[],
  page: number,
  actor: Actor,
): Promise<Page> {
  const key = columns
    .filter(({ is_key }) => is_key)
    .map(({ name }) => quote(name));
  const order = key.length > 0 ? `order by ${key.join(", ")}` : "";
  const [result, total] = await Promise.all([
    backend.sql(
      `select * from ${target(relation)} ${order} limit ${PAGE_SIZE} offset ${page * PAGE_SIZE}`,
      [],
      actor,
    ),
    countRows(backend, relation, actor),
  ]);
  return {
    ...result,
    total,
    notes: await explainHidden(backend, relation, total),
  };
}

/** A row to insert (no key), to update, or to delete (no values). */
export interface Write {
  key?: Values;
  values?: Values;
}

function statement(relation: Relation, { key, values }: Write): string {
  const names = Object.keys(values ?? {});
  if (!key) {
    if (names.length === 0)
      return `insert into ${target(relation)} default values`;
    const parameters = names.map((_, index) => `$${index + 1}`);
    return `insert into ${target(relation)} (${names.map(quote).join(", ")}) values (${parameters.join(", ")})`;
  }
  const where = equalities(key, names.length).join(" and ");
  return values
    ? `update ${target(relation)} set ${equalities(values).join(", ")} where ${where}`
    : `delete from ${target(relation)} where ${where}`;
}

export async function writeRow(
  backend: Backend,
  relation: Relation,
  write: Write,
  actor: Actor,
): Promise<void> {
  const params = [
    ...Object.values(write.values ?? {}),
    ...Object.values(write.key ?? {}),
  ];
  const { count, notes } = await backend.sql(
    statement(relation, write),
    params,
    actor,
  );
  if (count === 0) throw new Error(["No row was changed.", ...notes].join(" "));
}
