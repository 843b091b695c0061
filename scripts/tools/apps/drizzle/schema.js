import { sql } from "drizzle-orm";
import * as pg from "drizzle-orm/pg-core";

export const stage = pg.pgEnum("stage", ["draft", "live"]);
export const receipts = pg.pgSequence("receipts", { startWith: 100 });

export const authors = pg.pgTable("authors", {
  id: pg.uuid().primaryKey().defaultRandom(),
  email: pg.varchar({ length: 80 }).notNull().unique(),
  tags: pg.text().array(),
  facts: pg.jsonb().default({}),
});

export const books = pg.pgTable(
  "books",
  {
    id: pg.bigint({ mode: "number" }).primaryKey().generatedAlwaysAsIdentity(),
    number: pg.serial(),
    title: pg.text().notNull().default("new"),
    price: pg.numeric({ precision: 8, scale: 2 }),
    stage: stage().default("draft"),
    added: pg.timestamp({ withTimezone: true }).defaultNow(),
    author: pg.uuid().references(() => authors.id, { onDelete: "cascade" }),
  },
  (table) => [
    pg.index("newest").on(table.added.desc()),
    pg.uniqueIndex("titles").on(table.author, table.title),
    pg.check("priced", sql`${table.price} > 0`),
    pg.pgPolicy("readers", { for: "select", to: "anon" }),
  ],
);

export const titles = pg
  .pgView("all_titles")
  .as((query) => query.select({ title: books.title }).from(books));
