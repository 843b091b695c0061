// Queries over small tables, with joins, grouping, windows, subqueries and set
// operations. Nothing in them can fail on one row and not another, or depends on
// the order of a scan, so both databases must give the same rows.

/** @import { Random } from "./random.mjs" */
/** @import { Statement } from "./expressions.mjs" */
/** @typedef {{ sql: string, type: string }} Column */
/** @typedef {{ sql: string, columns: Column[] }} Relation */

/** @type {Record<string, string[]>} */
const values = {
  int: ["0", "1", "2", "3", "5", "-1"],
  numeric: ["0.00", "1.00", "1.50", "2.25", "-3.10"],
  text: ["''", "'a'", "'A'", "'ab'", "'b'", "'é'"],
  bool: ["true", "false"],
  date: ["date '2024-01-31'", "date '2024-02-29'", "date '2023-12-25'"],
  mood: ["'sad'::mood", "'ok'::mood", "'happy'::mood"],
};
const valueTypes = Object.keys(values);
const tableColumns = Object.entries({
  a: "int",
  b: "int",
  n: "numeric",
  s: "text",
  f: "bool",
  d: "date",
  m: "mood",
});
const tables = ["plain", "indexed", "tiny"];

/**
 * Expressions by result type. `<type>` is an operand.
 * @type {Record<string, string[]>}
 */
const operations = {
  int: [
    "<int> + <int>",
    "<int> - <int>",
    "<int> % 3",
    "abs(<int>)",
    "length(<text>)",
    "<date> - <date>",
    "(<bool>)::int",
  ],
  numeric: [
    "round(<numeric> + <int>, 2)",
    "round(<numeric> * 1.5, 2)",
    "- <numeric>",
  ],
  text: [
    "<text> || <text>",
    "upper(<text>)",
    "(<int>)::text",
    "(<mood>)::text",
    "concat(<int>, <bool>)",
  ],
  bool: [
    "<bool> and <bool>",
    "<bool> or <bool>",
    "not <bool>",
    "<int> < <numeric>",
    "<int> between <int> and <int>",
    "<text> like 'a%'",
    "<bool> is not true",
    "(<int>, <text>) >= (<int>, <text>)",
    "<int> = any(array[<int>, <int>])",
  ],
  date: ["<date> + (<int>)::int % 40"],
};

/** Aggregates by result type, whose results do not depend on the order of rows. */
const aggregates = {
  int: [
    "count(*)",
    "count(<text>)",
    "count(distinct <int>)",
    "sum((<int>)::int)",
    "max(<int>)",
    "sum(distinct (<int>)::int)",
    "bit_or((<int>)::int)",
    "percentile_disc(0.5) within group (order by <int>)",
  ],
  numeric: [
    "sum(<numeric>)",
    "min(<numeric>)",
    "round(avg(<int>), 2)",
    "round(stddev(<numeric>), 2)",
  ],
  text: ["min(<text>)", "max(<text>)", "mode() within group (order by <text>)"],
  bool: ["bool_and(<bool>)", "bool_or(<bool>)"],
  date: ["max(<date>)"],
  mood: ["min(<mood>)"],
};

/** Aggregates that show the order of their rows, and so have one of their own. `X` is the argument. */
const gatherers = [
  "string_agg(X::text, ',' order by X desc)",
  "array_agg(X order by X nulls first)::text",
  "array_agg(distinct X)::text",
  "jsonb_agg(X order by X)::text",
];

/** Window functions that need the rows in a total order. */
const positional = [
  "row_number()",
  "ntile(3)",
  "lag(X)",
  "lead(X, 2, 0)",
  "nth_value(X, 2)",
  "last_value(X)",
  "sum(X::int)",
];

/** Makes tables, and queries on them. */
export class Queries {
  /** @param {Random} random */
  constructor(random) {
    this.random = random;
    this.aliases = 0;
  }

  /** @returns {string} The statements that make and fill the tables. */
  setUp() {
    const { random } = this;
    const columns = tableColumns
      .map(([name, type]) => `${name} ${type}`)
      .join(", ");
    const cell = (/** @type {string} */ type) =>
      random.chance(0.2) ? "null" : this.value(type);
    const made = tables.map((table) => {
      const count = table === "tiny" ? 2 : 9;
      const rows = random.several(
        count,
        count,
        (id) =>
          `(${id}, ${tableColumns.map(([, type]) => cell(type)).join(", ")})`,
      );
      return `create table ${table} (id int primary key, ${columns}); insert into ${table} values ${rows.join(", ")};`;
    });
    const indexes = ["a, b", "b desc", "n", "s", "d nulls first", "m"].map(
      (key) => `create index on indexed (${key});`,
    );
    return [...made, ...indexes].join("\n");
  }

  /** @returns {Statement} A query whose rows are in a total order. */
  next() {
    const { random } = this;
    this.aliases = 0;
    if (random.chance(0.1))
      return { topic: "index order", sql: this.byIndex() };
    if (random.chance(0.1))
      return { topic: "early limit", sql: this.limitedEarly() };
    const { sql, columns } = this.query(
      [],
      2,
      random.several(1, 3, () => random.pick(valueTypes)),
    );
    const keys = columns.map((_, index) => `${index + 1}${this.direction()}`);
    const limit = random.maybe(0.2, () =>
      random.pick([
        ` limit ${random.between(0, 5)} offset ${random.between(0, 2)}`,
        ` fetch first ${random.between(1, 4)} rows with ties`,
      ]),
    );
    return {
      topic: "query",
      sql: `${sql} order by ${keys.join(", ")}${limit}`,
    };
  }

  /** @returns {string} */
  byIndex() {
    const { random } = this;
    const [name, type] = random.pick([["id", "int"], ...tableColumns]);
    const bound = () =>
      this.value(type === "int" && random.chance(0.3) ? "numeric" : type);
    const test = () =>
      `${name} ${random.chance(0.2) ? `in (${bound()}, ${bound()}, null)` : `${this.comparison()} ${bound()}`}`;
    const where = random
      .several(0, 2, test)
      .map((sql) => ` and ${sql}`)
      .join("");
    return `select ${name} from indexed where true${where} order by ${name}${this.direction()} limit ${random.between(1, 9)}`;
  }

  /** @returns {string} A query whose limit may reach below a grouping, a window or a union. */
  limitedEarly() {
    const { random } = this;
    const columns = [["id", "int"], ...tableColumns].map(
      ([name, type = ""]) => ({ sql: `t.${name}`, type }),
    );
    const key = random.pick(columns).sql;
    const way = this.direction();
    const from = () =>
      `from indexed t${random.maybe(0.3, () => ` ${random.pick(["", "left"])} join plain p on p.${random.pick(["id", "a"])} = t.b`)}` +
      random.maybe(0.5, () => ` where ${this.expression("bool", columns, 2)}`);
    const total = () => this.aggregate(columns).sql;
    const sql = random.pick([
      () => `select ${key}, ${total()} ${from()} group by 1`,
      () => `select ${key}, ${total()} ${from()} group by t.id`,
      () => `select distinct ${key}, t.b ${from()}`,
      () =>
        `select ${key}, t.id ${from()} union all select ${key}, 0 ${from()}`,
      () =>
        `select ${key}, ${random.pick(["rank()", "count(*)", "sum(t.b)", "cume_dist()"])} over (order by ${key}${random.chance(0.8) ? way : ""}) ${from()}`,
    ])();
    return `${sql} order by 1${way}, 2 limit ${random.between(1, 4)} offset ${random.between(0, 2)}`;
  }

  /** @returns {string} */
  direction() {
    return this.random.pick([
      "",
      "",
      " desc",
      " nulls first",
      " desc nulls last",
    ]);
  }

  /** @returns {string} */
  comparison() {
    return this.random.pick(["=", "=", "=", "<>", "<", "<=", ">", ">="]);
  }

  /**
   * @param {string} type
   * @returns {string}
   */
  value(type) {
    const value = this.random.pick(values[type] ?? []);
    return type === "text" ? `${value}::text` : `(${value})`;
  }

  /**
   * @param {string} template
   * @param {Column[]} scope
   * @param {number} depth
   * @returns {string}
   */
  fill(template, scope, depth) {
    return template.replace(/<(\w+)>/g, (_, type) =>
      this.expression(type, scope, depth),
    );
  }

  /**
   * @param {string} type
   * @param {Column[]} scope
   * @param {number} depth
   * @returns {string}
   */
  expression(type, scope, depth) {
    const { random } = this;
    if (depth <= 0 || random.chance(type === "bool" ? 0.1 : 0.5)) {
      const columns = scope.filter((column) => column.type === type);
      return columns.length > 0 && random.chance(0.8)
        ? random.pick(columns).sql
        : this.value(type);
    }
    const other = `<${random.pick(valueTypes)}>`;
    const own = `<${type}>`;
    const templates = [
      ...(operations[type] ?? []),
      `coalesce(${own}, ${own})`,
      `nullif(${own}, ${own})`,
      `case when <bool> then ${own} else ${own} end`,
    ];
    const tests = [
      `${other} ${this.comparison()} ${other}`,
      `${other} is null`,
      `${other} is distinct from ${other}`,
      `${other} not in (${other}, ${other})`,
    ];
    if (!random.chance(0.2)) {
      return `(${this.fill(random.pick(type === "bool" && random.chance(0.5) ? tests : templates), scope, depth - 1)})`;
    }
    const inner = (/** @type {string} */ column) =>
      this.query(scope, depth - 1, [column]).sql;
    if (type === "text" && random.chance(0.3))
      return `array(${inner(other.slice(1, -1))} order by 1)::text`;
    if (type !== "bool") return `(${inner(type)} order by 1 limit 1)`;
    if (random.chance(0.4))
      return `(${random.pick(["", "not "])}exists (${inner("int")}))`;
    if (random.chance(0.2)) {
      const rows = this.query(scope, depth - 1, ["int", "text"]).sql;
      return `(${this.fill("(<int>, <text>)", scope, 0)} ${random.pick(["in", "not in", "< any"])} (${rows}))`;
    }
    const quantifier = random.pick([
      "in",
      "not in",
      `${this.comparison()} any`,
      `${this.comparison()} all`,
    ]);
    return `(${this.fill(other, scope, 0)} ${quantifier} (${inner(other.slice(1, -1))}))`;
  }

  /**
   * @param {Column[]} outer
   * @param {number} depth
   * @returns {Relation}
   */
  source(outer, depth) {
    const { random } = this;
    const alias = `t${this.aliases++}`;
    if (depth > 0 && random.chance(0.25)) {
      const inner = this.query(outer, depth - 1, [
        "int",
        random.pick(valueTypes),
      ]);
      const columns = inner.columns.map(({ type }, index) => ({
        sql: `${alias}.c${index}`,
        type,
      }));
      return { sql: `lateral (${inner.sql}) ${alias}(c0, c1)`, columns };
    }
    if (random.chance(0.2)) {
      const sql = this.fill(
        random.pick([
          `generate_series(1, (<int>)::int % 4) ${alias}(c0)`,
          `unnest(array[<int>, <int>]) with ordinality ${alias}(c0, c1)`,
          `lateral (values (<int>), (<int>), (null)) ${alias}(c0)`,
          `lateral (with recursive r(n) as (select (<int>)::int % 3 union select (n + 2) % 5 from r) table r) ${alias}(c0)`,
          `lateral (select distinct on (a) b from indexed where id > <int> order by a, id desc) ${alias}(c0)`,
          `lateral (select b from plain where a <> <int> order by id limit 2) ${alias}(c0)`,
          `(select a from plain ${random.pick(["", "left", "right", "full"])} join indexed using (a, f)) ${alias}(c0)`,
        ]),
        outer,
        0,
      );
      return { sql, columns: [{ sql: `${alias}.c0`, type: "int" }] };
    }
    const columns = [["id", "int"], ...tableColumns].map(
      ([name, type = ""]) => ({ sql: `${alias}.${name}`, type }),
    );
    return { sql: `${random.pick(tables)} ${alias}`, columns };
  }

  /**
   * @param {Column[]} outer
   * @param {number} depth
   * @returns {Relation}
   */
  from(outer, depth) {
    const { random } = this;
    let left = this.source(outer, depth);
    for (let joins = random.between(0, depth); joins > 0; joins--) {
      const kind = random.pick([
        "inner",
        "inner",
        "left",
        "left",
        "right",
        "full",
      ]);
      const right = this.source(
        /inner|left/.test(kind) ? [...outer, ...left.columns] : outer,
        depth,
      );
      const columns = [...left.columns, ...right.columns];
      const shared = random.pick(right.columns).type;
      const keyType = left.columns.some(({ type }) => type === shared)
        ? shared
        : "int";
      const key = (/** @type {Relation} */ side) =>
        random.pick(side.columns.filter(({ type }) => type === keyType)).sql;
      const comparison = random.chance(0.1)
        ? "is not distinct from"
        : this.comparison();
      const more = random.maybe(
        0.4,
        () =>
          ` ${kind !== "full" && random.chance(0.2) ? "or" : "and"} ${this.expression("bool", columns, 1)}`,
      );
      left = {
        sql: `${left.sql} ${kind} join ${right.sql} on ${key(left)} ${kind === "full" ? "=" : comparison} ${key(right)}${more}`,
        columns,
      };
    }
    return left;
  }

  /**
   * @param {Column[]} outer
   * @param {number} depth
   * @param {string[]} types
   * @returns {Relation} A query with columns of these types.
   */
  query(outer, depth, types) {
    const { random } = this;
    const columns = types.map((type) => ({ sql: "", type }));
    const inner = () => this.query(outer, depth - 1, types).sql;
    if (depth > 0 && random.chance(0.12)) {
      return {
        sql: `(${inner()}) ${random.pick(["union", "intersect", "except"])}${random.pick(["", " all"])} (${inner()})`,
        columns,
      };
    }
    if (depth > 0 && random.chance(0.08)) {
      const name = `w${this.aliases++}`;
      return {
        sql: `with ${name} as ${random.pick(["", "materialized "])}(${inner()}) select * from ${name} union all table ${name}`,
        columns,
      };
    }
    const from = this.from(outer, depth);
    let scope = [...outer, ...from.columns];
    let rest = `from ${from.sql}${random.maybe(0.6, () => ` where ${this.expression("bool", scope, depth + 1)}`)}`;
    if (random.chance(0.3)) {
      const keys = random.several(0, 2, () => random.pick(from.columns));
      const list = keys.map(({ sql }) => sql).join(", ");
      scope = [
        ...keys,
        ...random.several(3, 5, () => this.aggregate(from.columns)),
      ];
      if (list) scope.push({ sql: `grouping(${list})`, type: "int" });
      scope.push({
        sql: random
          .pick(gatherers)
          .replaceAll("X", random.pick(from.columns).sql),
        type: "text",
      });
      rest +=
        list &&
        ` group by ${random.pick([list, list, `rollup (${list})`, `cube (${list})`, `grouping sets ((${list}), ())`])}`;
      rest += random.maybe(
        0.3,
        () => ` having ${this.fill("<int> > <int>", scope, 0)}`,
      );
      depth = -1;
    } else if (random.chance(0.25)) {
      scope = [
        ...random.several(2, 4, () => this.window(from.columns)),
        random.pick(from.columns),
      ];
      depth = -1;
    }
    const outputs = types.map((type) => this.expression(type, scope, depth));
    return {
      sql: `select ${random.maybe(0.15, () => "distinct ")}${outputs.join(", ")} ${rest}`,
      columns,
    };
  }

  /**
   * @param {Column[]} scope
   * @returns {Column}
   */
  aggregate(scope) {
    const [type, templates] = this.random.pick(Object.entries(aggregates));
    const chosen = this.random.pick(templates);
    const template =
      chosen +
      this.random.maybe(
        chosen.startsWith("round") ? 0 : 0.2,
        () => " filter (where <bool>)",
      );
    return { sql: this.fill(template, scope, 0), type };
  }

  /**
   * @param {Column[]} scope
   * @returns {Column} A window function that gives rows which tie the same values.
   */
  window(scope) {
    const { random } = this;
    const partition = random.maybe(
      0.5,
      () => `partition by ${random.pick(scope).sql} `,
    );
    const key = random.pick(scope.filter(({ type }) => type === "int")).sql;
    const order = `${partition}order by ${key}${this.direction()}`;
    if (random.chance(0.25)) {
      // Rows that tie on every column in scope cannot be told apart.
      const all = scope.map(({ sql }) => sql).join(", ");
      const frame = random.maybe(
        0.5,
        () =>
          ` rows between ${random.between(0, 2)} preceding and ${random.between(0, 2)} following`,
      );
      return {
        sql: `${random.pick(positional).replace("X", key)} over (${order}, ${all}${frame})`,
        type: "int",
      };
    }
    if (random.chance(0.3)) {
      return {
        sql: `${random.pick(["rank", "dense_rank"])}() over (${order})`,
        type: "int",
      };
    }
    const start = random.pick([
      "unbounded preceding",
      "2 preceding",
      "1 preceding",
      "current row",
    ]);
    const end = random.pick([
      "current row",
      "1 following",
      "unbounded following",
    ]);
    const exclusion = random.maybe(
      0.3,
      () => ` exclude ${random.pick(["current row", "group", "ties"])}`,
    );
    const frame = random.maybe(
      0.7,
      () =>
        ` ${random.pick(["range", "groups"])} between ${start} and ${end}${exclusion}`,
    );
    const { sql, type } = random.chance(0.2)
      ? {
          sql: `${random.pick(["first_value", "last_value"])}(${key})`,
          type: "int",
        }
      : this.aggregate(scope);
    if (/within group|^round/.test(sql)) return this.window(scope);
    return {
      sql: `${sql.replace("distinct ", "")} over (${order}${frame})`,
      type,
    };
  }
}
