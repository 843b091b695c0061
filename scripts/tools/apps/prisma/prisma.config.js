// With an adapter, Prisma runs its schema engine as WebAssembly, and downloads nothing.
import { PrismaPg } from "@prisma/adapter-pg";
import pg from "pg";

// The adapter refuses the catalog's types `"char"`, `name` and `name[]`, on Postgres too.
const AS_TEXT = { 18: 25, 19: 25, 1003: 1009 };
const { query } = pg.Client.prototype;
pg.Client.prototype.query = function (...args) {
  this.connection.prependOnceListener("rowDescription", ({ fields }) => {
    for (const field of fields)
      field.dataTypeID = AS_TEXT[field.dataTypeID] ?? field.dataTypeID;
  });
  return query.apply(this, args);
};

// Given a whole URL, the adapter would take the real database for its shadow.
const url = new URL(process.env.DATABASE_URL);
const server = {
  host: url.hostname,
  port: url.port,
  user: url.username,
  password: url.password,
  database: "postgres",
  // It drops the shadow before it disconnects from it.
  idleTimeoutMillis: 100,
};

export default {
  experimental: { adapter: true },
  engine: "js",
  schema: "schema.prisma",
  adapter: async () => new PrismaPg(server),
};
