// The functions and operators to try. They are read from Postgres's catalog, so
// that what the emulator lacks shows up too.
import { types } from "./samples.mjs";

/** @import { Client } from "pg" */

/**
 * @typedef {object} Signature
 * @property {string} name
 * @property {"function" | "set" | "aggregate" | "operator"} kind
 * @property {string[]} args
 * @property {string} result
 * @property {boolean} variadic
 */

const named = (/** @type {string} */ oid) =>
  `(select regexp_replace(typname, '^_(.*)', '\\1[]') from pg_type where oid = ${oid})`;

const query = `
  select proname::text as name,
    case when prokind = 'a' then 'aggregate' when proretset then 'set' else 'function' end as kind,
    array(select ${named("arg")} from unnest(proargtypes[:pronargs - 2] ||
      case when provariadic <> 0 then provariadic else proargtypes[pronargs - 1] end) arg) as args,
     ${named("prorettype")} as result, provariadic <> 0 as variadic
  from pg_proc p left join pg_aggregate on aggfnoid = p.oid
  where provolatile <> 'v' and prokind in ('f', 'a') and pronargs > 0
    and coalesce(aggkind, 'n') = 'n'
    and pronamespace::regnamespace::text in ('pg_catalog', 'extensions')
    and not exists (select from pg_operator where oprcode = p.oid
      and coalesce(obj_description(p.oid, 'pg_proc'), 'implementation') like 'implementation%')
    and not exists (select from pg_aggregate
      where p.oid in (aggtransfn, aggfinalfn, aggcombinefn, aggmtransfn, aggminvtransfn))
    and not exists (select from pg_amproc where amproc = p.oid and proname !~ '^hashtext')
    and not exists (select from pg_cast where castfunc = p.oid)
    and not exists (select from pg_type where p.oid in (typsend, typoutput))
    and not exists (select from pg_range where p.oid in (rngcanonical, rngsubdiff))
  union all
  select oprname, 'operator', array_remove(array[${named("oprleft")}, ${named("oprright")}], null),
    ${named("oprresult")}, false
  from pg_operator where oprname !~ '^\\*[<=>]'
  order by 1, 3`;

/** Functions that tell of the server or its catalog, and not of their arguments. */
const aboutTheServer =
  /^(pg_(?!size_|typeof|input_is_valid)|has_|to_reg|binary_upgrade|current_|obj_desc|col_desc|shobj|row_security|format_type|satisfies|ts_(token_type|parse|debug)|oidvector|_?acl|makeacl|amvalidate|.*_to_xml|xml|age$)/;

/** The types that stand for a polymorphic one, given the element type. */
const polymorphic = {
  element: /^any(element|compatible|nonarray|compatiblenonarray)$/,
  array: /^any(compatible)?array$/,
};

/** @type {Record<string, string>[]} */
const bindings = [
  { element: "int4", range: "int4range", multirange: "int4multirange" },
  { element: "numeric", range: "numrange", multirange: "nummultirange" },
  { element: "date", range: "daterange" },
  { element: "text" },
  { element: "jsonb" },
  { element: "mood", enum: "mood" },
  { element: "pair" },
];

/**
 * @param {string} type
 * @param {Record<string, string>} binding
 * @returns {string}
 */
function bind(type, binding) {
  if (type === "any") return type;
  if (type === "record") return "pair";
  if (polymorphic.element.test(type)) return binding.element ?? type;
  if (polymorphic.array.test(type)) return `${binding.element}[]`;
  return type.startsWith("any") ? (binding[type.slice(3)] ?? type) : type;
}

/**
 * @param {Client} postgres
 * @returns {Promise<Signature[]>} Each signature whose arguments have samples.
 */
export async function readSignatures(postgres) {
  /** @type {Signature[]} */
  const rows = (await postgres.query(query)).rows;
  return rows
    .filter(
      ({ name, args }) =>
        !aboutTheServer.test(name) || (name === "age" && args.length > 1),
    )
    .flatMap((row) =>
      (row.args.some((type) => /^any./.test(type)) ? bindings : [{}]).map(
        (binding) => ({
          ...row,
          args: row.args.map((type) => bind(type, binding)),
          result: bind(row.result, binding),
        }),
      ),
    )
    .filter(({ args }) =>
      args.every((type) => type === "any" || types.includes(type)),
    );
}
