// Cuts a psql script into the statements that psql would send.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

/**
 * @typedef {object} Step
 * @property {string} file
 * @property {number} line
 * @property {string} sql Empty for `\connect`.
 * @property {string[]} input The rows of each `COPY ... FROM STDIN` in it.
 * @property {string} [into] The prefix of the variables that `\gset` fills.
 */

const TOKEN =
  /--.*|\/\*|[eE]'(?:[^'\\]|\\[^]|'')*'|'[^']*'|"[^"]*"|(\$(?:[A-Za-z_]\w*)?\$)[^]*?\1|::|:'\w+'|:"\w+"|:\w+|[\w$]+|\\;|\\.*|[^]/y;

/** What would make a server run a program, touch its files or reach another process. */
const OUTSIDE =
  /^(load|alter system|(create|alter) subscription|(create|drop) (tablespace|database))\b|^copy\b[^]*\b(to|from) +(program\b|'|:)|\blanguage +'?c\b|\b(lo_import|lo_export|pg_read_\w*file|pg_ls_\w+|pg_terminate_backend|pg_cancel_backend|pg_reload_conf|dblink\w*) *\(/i;

/**
 * Puts psql's variables into a statement. Those that are not set stay.
 * @param {string} sql
 * @param {Map<string, string>} variables
 * @returns {string}
 */
export function interpolate(sql, variables) {
  if (variables.size === 0) return sql;
  return sql.replace(new RegExp(TOKEN, "g"), (token) => {
    const [, quote = "", name = ""] = /^:(['"]?)(\w+)/.exec(token) ?? [];
    const value = variables.get(name);
    if (value === undefined) return token;
    return quote
      ? quote + value.replaceAll(quote, quote + quote) + quote
      : value;
  });
}

/**
 * @param {string} text
 * @param {number} at Just after the comment's opening.
 * @returns {number}
 */
function endOfComment(text, at) {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = at;
  for (let depth = 1; depth > 0;) {
    const mark = marks.exec(text);
    if (!mark) return text.length;
    depth += mark[0] === "/*" ? 1 : -1;
  }
  return marks.lastIndex;
}

/**
 * The rows that follow a `COPY`, and their end. One that is meant to fail at once has none.
 * @param {string} text
 * @param {number} at
 * @returns {[rows: string, end: number]}
 */
function inlineRows(text, at) {
  const start = text.indexOf("\n", at) + 1;
  const ends = /^\\\.$|^\s*[a-z]+( .*)?; *(--.*)?$/gim;
  ends.lastIndex = start;
  const end = ends.exec(text);
  if (end?.[0] !== "\\.") return ["", at];
  return [text.slice(start, end.index), ends.lastIndex];
}

/**
 * A file's statements, without those that reach outside the database.
 * Of psql's commands only `\set`, `\connect` and the `\g` family count.
 * @param {string} suite
 * @param {string} file
 * @returns {{ steps: Step[], skipped: number }}
 */
export function readScript(suite, file) {
  const text = readFileSync(join(suite, "sql", `${file}.sql`), "utf8");
  const variables = new Map([["abs_srcdir", ""]]);
  /** @type {Step[]} */
  const steps = [];
  let [sql, at, line, counted, depth, skipped] = ["", 0, 1, 0, 0, 0];

  const send = (/** @type {string | undefined} */ into = undefined) => {
    /** @type {Step} */
    const step = {
      file,
      line,
      sql: interpolate(sql, variables),
      input: [],
      into,
    };
    [sql, depth] = ["", 0];
    if (/^copy\b|;\s*copy\b/i.test(step.sql))
      for (let n = step.sql.match(/\bfrom\s+std(in|out)\b/gi)?.length; n; n--) {
        const [rows, end] = inlineRows(text, at);
        step.input.push(rows);
        at = end;
      }
    const [source, path] = /from '(\/data\/\w+\.data)'/i.exec(step.sql) ?? [];
    if (source && path && existsSync(join(suite, path))) {
      step.sql = step.sql.replace(source, "from stdin");
      step.input = [readFileSync(join(suite, path), "utf8")];
    }
    if (OUTSIDE.test(step.sql.replace(/\s+/g, " "))) skipped++;
    else if (step.sql) steps.push(step);
  };

  const command = (/** @type {string} */ token) => {
    const [name = "", first = "", ...rest] =
      token.match(/:?'(?:[^']|'')*'|\S+/g) ?? [];
    const valueOf = (/** @type {string} */ word) =>
      word.startsWith("'")
        ? word.slice(1, -1).replaceAll("''", "'")
        : interpolate(word, variables);
    if (name === "\\set") variables.set(first, rest.map(valueOf).join(""));
    else if (name === "\\gset") send(first);
    else if (/^\\(g|gx|gexec|crosstabview)$/.test(name)) send();
    else if (/^\\c(onnect)?$/.test(name))
      steps.push({ file, line, sql: "", input: [] });
    else if (name === "\\copy") at = inlineRows(text, at)[1];
  };

  while (at < text.length) {
    TOKEN.lastIndex = at;
    let token = TOKEN.exec(text)?.[0] ?? "";
    if (token === "/*") token = text.slice(at, endOfComment(text, at + 2));
    if (!sql) {
      line += text.slice(counted, at).split("\n").length - 1;
      counted = at;
    }
    at += token.length;
    if (token === "\\;") sql += ";";
    else if (token.startsWith("\\")) command(token);
    else if (token === ";" && depth <= 0) send();
    else if (sql || !/^(\s|--|\/\*)/.test(token)) {
      sql += token;
      if (token === "(") depth++;
      if (token === ")") depth = Math.max(0, depth - 1);
      // A SQL-standard body has semicolons of its own.
      if (
        /^(begin|case|end)$/i.test(token) &&
        /^create\s+(or\s+replace\s+)?(function|procedure)\b/i.test(sql)
      )
        depth += /^end$/i.test(token) ? -1 : 1;
    }
  }
  send();
  return { steps, skipped };
}
