// Seeded query strings, well formed and damaged, against a table with hidden rows.
import { expect } from "vitest";
import { configure, send, test } from "./bookshop.js";

const COLUMNS: Record<string, string[]> = {
  reviews: ["id", "body", "book_id", "published"],
  books: ["id", "title", "details->>pages"],
  authors: ["id", "name"],
  titles: ["book", "title"],
};
const RELATED: Record<string, string[]> = {
  reviews: ["books", "titles"],
  books: ["reviews", "reviews", "authors"],
  authors: ["books", "titles"],
  titles: ["reviews"],
};
const TESTS = [
  "eq.1",
  "gt.1",
  "neq.2",
  "in.(2,3)",
  "not.is.null",
  "is.null",
  "is.false",
  "like.*rant",
  "fts.draft",
  "isdistinct.1",
];
const DAMAGE = [
  ..."(),.:!*\"\\{}'=&;é",
  "...",
  "->",
  "::int",
  "%00",
  "%ff",
  "not.",
  "or",
  " or true",
];

class Queries {
  constructor(private state: number) {}

  below(limit: number): number {
    this.state = (this.state * 48271) % 2147483647;
    return this.state % limit;
  }

  pick(choices: string[] = []): string {
    return choices[this.below(choices.length)] ?? "";
  }

  condition(table: string, depth: number): string {
    if (depth === 0 || this.below(2))
      return `${this.pick(COLUMNS[table])}.${this.pick(TESTS)}`;
    const members = [0, 1].map(() => this.condition(table, depth - 1));
    return `${this.pick(["and", "or", "not.or"])}(${members.join()})`;
  }

  /** A select list. The parameters that go with it are added to `params`. */
  resource(
    table: string,
    path: string,
    depth: number,
    params: string[],
  ): string {
    const column = () => this.pick(COLUMNS[table]);
    const suffix = this.pick([
      "",
      "",
      "",
      "::text",
      "::int",
      ".max()",
      ".count()",
    ]);
    const items = [this.below(3) ? column() + suffix : "*"];
    if (!this.below(3)) params.push(`${path}or=(${this.condition(table, 2)})`);
    if (!this.below(5))
      params.push(`${path}order=${column()}${this.pick(["", ".desc"])}`);
    if (!this.below(6))
      params.push(`${path}${this.pick(["limit", "offset"])}=${this.below(3)}`);
    if (depth > 0 && this.below(3)) {
      const child = this.pick(RELATED[table]);
      const inner = this.resource(child, `${path}${child}.`, depth - 1, params);
      items.push(
        `${this.pick(["", "", "..."])}${child}${this.pick(["", "!inner"])}(${inner})`,
      );
      if (!this.below(6))
        params.push(`${path}${child}=${this.pick(["", "not."])}is.null`);
    }
    return items.join();
  }

  next(): string {
    const table = this.pick(Object.keys(COLUMNS));
    const params: string[] = [];
    let query = [
      `select=${this.resource(table, "", 3, params)}`,
      ...params,
    ].join("&");
    while (!this.below(3)) {
      const at = this.below(query.length);
      query =
        query.slice(0, at) +
        this.pick(DAMAGE) +
        query.slice(at + this.below(3));
    }
    return `${table}?${query}`;
  }
}

test.for([1, 2, 3])(
  "seed %i: no query fails inside, or can tell that hidden rows exist",
  async (seed, { sandbox, emulator }) => {
    const purged = await emulator.createSandbox();
    await purged.sql("delete from reviews where not published");
    for (const each of [sandbox, purged])
      await configure(each, "db_aggregates_enabled", "true");
    const queries = new Queries(seed);
    let answered = 0;
    for (let round = 0; round < 300; round++) {
      const request = queries.next();
      const ask = async (where: typeof sandbox) => {
        const { status, text, headers } = await send(where, request, {
          prefer: "count=exact",
        });
        return { status, text, range: headers["content-range"] };
      };
      const [answer, withoutHidden] = await Promise.all([
        ask(sandbox),
        ask(purged),
      ]);
      expect(answer.status, `${request} ${answer.text}`).toBeLessThan(500);
      expect(answer, request).toEqual(withoutHidden);
      if (answer.status < 300) answered++;
    }
    expect(answered).toBeGreaterThan(60);
    await purged.delete();
  },
);
