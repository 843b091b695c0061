// Statements that each call one function, operator, cast or special form.
import { literal, quoted, typeName, types } from "./samples.mjs";

/** @import { Random } from "./random.mjs" */
/** @import { Signature } from "./signatures.mjs" */
/** @typedef {{ topic: string, sql: string }} Statement */

/**
 * The kinds of text that functions take, for each text argument in turn.
 * @type {[RegExp, ...string[]][]}
 */
const textKinds = [
  [/^regexp_replace$/, "SUBJECT", "PATTERN", "REPLACEMENT", "FLAGS"],
  [/^(regexp_|!?~\*?$|substring$)/, "SUBJECT", "PATTERN", "FLAGS"],
  [/^(!?~~\*?|(not)?like)$/, "text", "LIKE"],
  [/^(similar_to_escape|like_escape)$/, "LIKE"],
  [/^format$/, "FORMAT"],
  [/^to_number$/, "AMOUNT", "PICTURE"],
  [/^to_(date|timestamp)$/, "MOMENT", "TEMPLATE"],
  [/^(date_part|date_trunc|extract)$/, "UNIT", "ZONE"],
  [
    /^(timezone|make_timestamptz|date_add|date_subtract|generate_series)$/,
    "ZONE",
  ],
  [/^encode$/, "ENCODING"],
  [/^decode$/, "ENCODED", "ENCODING"],
  [/^(digest|hmac)$/, "DIGEST", "DIGEST", "DIGEST"],
  [/range$/, "BOUNDS"],
  [/normalize/, "text", "FORM"],
  [/^pg_size_bytes$/, "SIZE"],
  [/^(to_tsvector|ts_headline)$/, "PROSE", "OPTIONS"],
  [/to_tsquery$/, "SEARCH"],
  [/similarity/, "SEARCH", "PROSE"],
];

const modifiers = [
  "numeric(5,2)",
  "numeric(3,-1)",
  "varchar(3)",
  "char(5)",
  "bit(4)",
  "varbit(2)",
  "timestamp(0)",
  "timestamptz(1)",
  "time(0)",
  "interval day",
  "interval(0)",
  "vector(3)",
  "numeric(4,1)[]",
  "varchar(1)[]",
];

/** Special syntax. `A` and `B` are values of any types, mostly the same, and the others are named. */
const forms = [
  "coalesce(A, B)",
  "nullif(A, B)",
  "greatest(A, B)",
  "least(A, B, A)",
  "A is distinct from B",
  "A between B and A",
  "A not between symmetric B and B",
  "A in (B, B)",
  "A not in (B, null)",
  "A = any(array[B, B])",
  "A < all(array[B])",
  "case when <bool> then A else B end",
  "case A when B then 1 end",
  "array[A, B]",
  "row(A, B)",
  "row(A, 1) < row(B, 2)",
  "(A, 1) = (B, 1)",
  "(A, B) is null",
  "A is not null",
  "A || B",
  "A + B",
  "A - B",
  "A * B",
  "A / B",
  "A = B",
  "A < B",
  "(select A union select B order by 1 limit 1)",
  "(select min(x) from (values (A), (B)) v(x))",
  "to_jsonb(row(A, array[B]))",
  "(<int4[]>)[<int4>]",
  "(<int4[]>)[<int4>:<int4>]",
  "(<int4[]>)[:<int4>][<int4>]",
  "(<text[]>)[<int4>:]",
  "(<jsonb>)[<text>]",
  "(<jsonb>)[<int4>]",
  "(<pair>).label",
  "(<point>)[0]",
  "<text> like <LIKE> escape '#'",
  "<text> not ilike <LIKE>",
  "<text> similar to <LIKE>",
  "substring(<text> similar <LIKE> escape '#')",
  "substring(<text> from <int4> for <int4>)",
  "substring(<text> for <int4>)",
  "trim(leading <text> from <text>)",
  "position(<text> in <text>)",
  "overlay(<text> placing <text> from <int4>)",
  "<text> like any(<text[]>)",
  '<text> < <text> collate "C"',
  "<text> is nfc normalized",
  "<timestamptz> at time zone <ZONE>",
  "<timestamp> at time zone <ZONE>",
  "extract(epoch from A)",
  "(<date>, <date>) overlaps (<date>, <interval>)",
  "<bool> is not true",
  "<bool> and <bool> or not <bool>",
  "concat_ws(',', variadic <text[]>)",
  "pg_typeof(A)",
  "A is not distinct from B",
  "(select array_agg(x order by x desc) from (values (A), (B), (B)) v(x))",
  "(select count(distinct x) from (values (A), (B)) v(x))",
  "format('%s %L', A, B)",
  "array[A]::text::text[], row(A, B)::text",
  "to_json(array[A]), json_build_object('a', B)",
  "json_value(<jsonb>, <jsonpath>)",
  "json_value(<jsonb>, <jsonpath> returning int default -1 on error)",
  "json_query(<jsonb>, <jsonpath> with conditional wrapper)",
  "json_exists(<jsonb>, <jsonpath> error on error)",
  "json_value(<STAMPS>, <STAMP_PATH>)",
  "json_object('a': A, 'b': <jsonb> absent on null)",
  "<text> is json, <json>::text is json object with unique keys",
];

/** The small languages inside SQL, each of which needs many more tries than a function does. */
const languages = [
  "to_char(<numeric>, <PICTURE>)",
  "to_char(<float8>, <PICTURE>)",
  "to_char(<float4>, <PICTURE>)",
  "to_char(<int4>, <PICTURE>)",
  "to_number(<AMOUNT>, <PICTURE>)",
  "to_char(<timestamptz>, <TEMPLATE>)",
  "to_char(<interval>, <TEMPLATE>)",
  "to_timestamp(<MOMENT>, <TEMPLATE>)",
  "to_timestamp(to_char(<timestamptz>, t), t) from (values (<TEMPLATE>)) v(t)",
  "<DATE>::date",
  "<DATE>::timestamptz",
  "<DATE>::timetz",
  "<SPAN>::interval",
  "interval <SPAN> day to minute",
  "<NUMBER>::numeric",
  "<NUMBER>::int4",
  "<NUMBER>::float8",
  "<NUMBER>::money",
  "<ARRAY>::text[]",
  "<ROW>::pair",
  "regexp_match(<SUBJECT>, <PATTERN>)",
  "regexp_replace(<SUBJECT>, <PATTERN>, <REPLACEMENT>, 'g')",
  "<SUBJECT> ~* <PATTERN>",
  "<jsonpath>",
  "jsonb_path_query_array(<jsonb>, <jsonpath>, '{\"a\": 1}')",
  "<jsonb> @? <jsonpath>",
  "jsonb_path_query_array(<STAMPS>, <STAMP_PATH>)",
  "jsonb_path_query_array_tz(<STAMPS>, <STAMP_PATH>)",
  "to_tsvector(<PROSE>)",
  "websearch_to_tsquery(<SEARCH>)",
  "to_tsquery(<SEARCH>)",
  "<tsvector> @@ <tsquery>",
  "ts_rank(<tsvector>, <tsquery>), ts_rank_cd(<tsvector>, <tsquery>)",
  "ts_headline(<PROSE>, <tsquery>, <OPTIONS>)",
  "initcap(<text>), upper(<text>), lower(<text>), unaccent(<text>)",
];

/** Makes statements out of the signatures of built-ins. */
export class Expressions {
  /**
   * @param {Random} random
   * @param {Signature[]} signatures
   */
  constructor(random, signatures) {
    this.random = random;
    this.signatures = signatures;
    this.names = [...new Set(signatures.map(({ name }) => name))];
  }

  /** @returns {Statement} */
  next() {
    const { random } = this;
    if (random.chance(0.12)) return this.cast();
    if (random.chance(0.15)) return this.form(forms);
    if (random.chance(0.25)) return this.form(languages);
    const name = random.pick(this.names);
    const overloads = this.signatures.filter((own) => own.name === name);
    const signature = random.pick(
      random.chance(0.3) ? this.signatures : overloads,
    );
    return { topic: signature.name, sql: this.statement(signature) };
  }

  /** @returns {Statement} */
  cast() {
    const { random } = this;
    const [from, to] = [random.pick(types), random.pick(types)];
    const sql = random.pick([
      `${literal(random, from)}::${typeName(to)}`,
      `${literal(random, from)}::${random.pick(["text", "int4", "numeric", "float4", ...modifiers])}`,
      `${quoted(random, from)}::${typeName(to)}`,
      `${this.damaged(quoted(random, to))}::${typeName(to)}`,
    ]);
    return { topic: "cast", sql: `select ${sql}` };
  }

  /**
   * @param {string} text
   * @returns {string} Quoted text with one character dropped or added.
   */
  damaged(text) {
    const chars = [...text.slice(1, -1).replaceAll("'", "")];
    const added = this.random.several(0, 1, () =>
      this.random.pick([...' ,"-.0e{}()[]:']),
    );
    chars.splice(
      this.random.between(0, chars.length),
      1 - added.length,
      ...added,
    );
    return `'${chars.join("")}'`;
  }

  /**
   * @param {string[]} choices
   * @returns {Statement}
   */
  form(choices) {
    const { random } = this;
    const [topic, type] = [random.pick(choices), random.pick(types)];
    const near = types.slice(Math.max(0, types.indexOf(type) - 3)).slice(0, 7);
    const sql = topic.replace(/\b[AB]\b(?!")|<([\w[\]]+)>/g, (letter, kind) => {
      if (kind)
        return types.includes(kind)
          ? literal(random, kind)
          : quoted(random, kind);
      if (letter === "A") return literal(random, type);
      return random.chance(0.15)
        ? quoted(random, type)
        : literal(random, random.chance(0.6) ? type : random.pick(near));
    });
    return { topic, sql: `select ${sql}` };
  }

  /**
   * @param {Signature} signature
   * @returns {string}
   */
  statement(signature) {
    const { random } = this;
    const extra = signature.variadic
      ? random.several(0, 3, () => signature.args.at(-1) ?? "")
      : [];
    const argTypes = [...signature.args, ...extra].map((type) =>
      type === "any"
        ? random.pick(random.chance(0.5) ? types : ["text"])
        : type,
    );
    const { name, kind } = signature;
    if (kind === "aggregate") {
      const columns = argTypes.map((_, index) => `c${index}`).join(", ");
      const rows = random.several(
        1,
        4,
        () => `(${argTypes.map((type) => literal(random, type)).join(", ")})`,
      );
      return `select ${name}(${columns}) from (values ${rows.join(", ")}) v(${columns})${random.maybe(0.05, () => " where false")}`;
    }
    const call = this.call(signature, this.arguments(name, argTypes, true));
    if (kind !== "set") return `select ${call}`;
    // Postgres makes all the rows of a function in FROM first, and a series may have no end.
    const inFrom = name !== "generate_series" && random.chance(0.5);
    return `select ${inFrom ? "* from " : ""}${call} limit 20`;
  }

  /**
   * @param {Signature} signature
   * @param {string[]} args
   * @returns {string}
   */
  call({ name, kind }, args) {
    if (kind !== "operator") return `"${name}"(${args.join(", ")})`;
    return args.length > 1 ? args.join(` ${name} `) : `${name} ${args[0]}`;
  }

  /**
   * @param {string} type
   * @returns {string} A call that gives the type, or if there is none a sample.
   */
  nested(type) {
    const callable = this.signatures.filter(
      ({ result, kind, args }) =>
        result === type &&
        /function|operator/.test(kind) &&
        !args.includes("any"),
    );
    if (callable.length === 0) return literal(this.random, type);
    const signature = this.random.pick(callable);
    return `(${this.call(signature, this.arguments(signature.name, signature.args, false))})`;
  }

  /**
   * @param {string} name
   * @param {string[]} argTypes
   * @param {boolean} mayNest
   * @returns {string[]} Mostly of the exact types, and sometimes in need of resolution.
   */
  arguments(name, argTypes, mayNest) {
    const { random } = this;
    const kinds =
      textKinds
        .find(([names]) => names.test(name))
        ?.slice(1)
        .map(String) ?? [];
    if (name === "to_char")
      kinds.push(
        /^(time|interval)/.test(argTypes[0] ?? "") ? "TEMPLATE" : "PICTURE",
      );
    return argTypes.map((type) => {
      const kind = type === "text" ? kinds.shift() : undefined;
      if (kind) return quoted(random, kind);
      // An integer may be a length, and a computed one could fill the memory.
      if (mayNest && type !== "int4" && random.chance(0.1))
        return this.nested(type);
      if (random.chance(0.08)) return quoted(random, type);
      if (random.chance(0.03))
        return literal(
          random,
          random.pick(["int4", "numeric", "varchar", "date", "positive"]),
        );
      return literal(random, type);
    });
  }
}
