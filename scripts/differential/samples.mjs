// The values that statements are made of, by type.
import { generate, readChoices, rules } from "./grammar.mjs";

/** @import { Random } from "./random.mjs" */

const samples = readChoices("samples.txt");

/** The types that have samples. */
export const types = [...samples.keys()].filter((name) => /^[a-z]/.test(name));

/** What both databases need before the samples can be read. */
export const setUp = `
  create schema if not exists extensions;
  ${[
    "citext",
    "vector",
    "pg_trgm",
    "unaccent",
    "pgcrypto",
    '"uuid-ossp"',
    "hstore",
    "ltree",
    "fuzzystrmatch",
  ]
    .map((name) => `create extension if not exists ${name} schema extensions;`)
    .join("\n")}
  drop schema if exists differential cascade;
  create schema differential;
  set search_path = differential, extensions;
  create type mood as enum ('sad', 'ok', 'happy');
  create type pair as (n int, label text);
  create domain positive as int check (value > 0);`;

/**
 * @param {string} type
 * @returns {string} The type's name, in a form that implies no length.
 */
export function typeName(type) {
  return type.replace(/^(char|bit)\b/, '"$1"');
}

/**
 * @param {Random} random
 * @param {string} kind A type, or a kind of text.
 * @returns {string} A sample or a generated value in quotes, without a type.
 */
export function quoted(random, kind) {
  const listed = samples.get(kind);
  const text =
    listed && !(rules.has(kind) && random.chance(0.6))
      ? random.pick(listed)
      : generate(random, kind);
  return `'${text.replaceAll("'", "''")}'`;
}

/**
 * @param {Random} random
 * @param {string} type
 * @returns {string} A sample of the type, or now and then its NULL.
 */
export function literal(random, type) {
  const value = random.chance(0.04) ? "null" : quoted(random, type);
  return `${value}::${typeName(type)}`;
}
