// Random transactions, and what must be true of them at each isolation level.
import assert from "node:assert/strict";

/** @typedef {import("../differential/random.mjs").Random} Random */
/** @typedef {"read committed" | "repeatable read" | "serializable"} Level */
/**
 * Yields statements, and is given each one's result in the words of a scenario.
 * @template [T=void]
 * @typedef {Generator<string, T, string>} Steps
 */
/** @typedef {Steps<() => void>} Body Gives what to note if its transaction commits. */

/** @type {readonly Level[]} */
export const LEVELS = ["read committed", "repeatable read", "serializable"];

export const SET_UP = `create table accounts (id int primary key, balance int not null);
insert into accounts select id, 100 from generate_series(1, 4) id;
create table counts (name text primary key, n int not null);
create table jobs (id int primary key, done boolean not null default false);
insert into jobs select generate_series(1, 80);
create table doctors (id int primary key, on_call boolean not null);
insert into doctors values (1, true), (2, true);`;

const ACCOUNTS = [1, 2, 3, 4];
const TOTAL = 100 * ACCOUNTS.length;
const BALANCES = "select balance from accounts order by id";

/** @type {(result: string) => number[]} */
const numbers = (result) => (result.match(/-?\d+/g) ?? []).map(Number);
/** @type {(values: number[]) => number} */
const sum = (values) => values.reduce((a, b) => a + b, 0);
/** @type {(values: Iterable<number>) => number[]} */
const sorted = (values) => [...values].sort((a, b) => a - b);

/** Makes transactions, and keeps account of those that commit. */
export class Workload {
  #balances = ACCOUNTS.map(() => 100);
  #counted = 0;
  /** @type {number[]} */
  #claimed = [];
  /** @type {{ column: Set<number>, index: Set<number> }} */
  #added = { column: new Set(), index: new Set() };
  #names = 0;
  commits = 0;

  /**
   * @param {Random} random
   * @param {Level} level
   */
  constructor(random, level) {
    this.random = random;
    this.level = level;
    this.keepsSnapshot = level !== "read committed";
  }

  /** @returns {Steps} One transaction, from its `begin` to its end. */
  *transaction() {
    const body = this.random
      .pick([
        this.#transfer,
        this.#transfer,
        this.#readThenWrite,
        this.#audit,
        this.#upsert,
        this.#upsert,
        this.#claim,
        this.#changeShift,
        this.#changeShift,
        this.#changeShift,
        this.#changeSchema,
      ])
      .call(this);
    let result = yield `begin isolation level ${this.level}`;
    for (;;) {
      if (this.#isRefusal(result)) return void (yield "rollback");
      const next = body.next(result);
      if (!next.done) result = yield next.value;
      else if (this.random.chance(0.1)) return void (yield "rollback");
      else if (this.#isRefusal(yield "commit")) return;
      else {
        this.commits++;
        return next.value();
      }
    }
  }

  /** @returns {Steps} Checks that the database holds what committed, and nothing else. */
  *verify() {
    assert.deepEqual(numbers(yield BALANCES), this.#balances);
    const byIndex = "select sum(balance) from accounts where balance > -100000";
    assert.equal(yield byIndex, `rows ${TOTAL}`);
    const counted =
      yield "select coalesce(sum(n), 0), count(*) - count(distinct name) from counts";
    assert.equal(counted, `rows ${this.#counted} 0`);
    const done = yield "select id from jobs where done order by id";
    assert.deepEqual(numbers(done), sorted(this.#claimed));
    const columns =
      yield "select attname from pg_attribute where attrelid = 'accounts'::regclass and attname ~ '^extra'";
    assert.deepEqual(sorted(numbers(columns)), sorted(this.#added.column));
    const indexes =
      yield "select indexname from pg_indexes where tablename = 'accounts'";
    assert.deepEqual(sorted(numbers(indexes)), sorted(this.#added.index));
    if (this.level === "serializable")
      assert.equal(yield "select bool_or(on_call) from doctors", "rows t");
  }

  /**
   * @param {string} result
   * @returns {boolean} Whether it is an error that this level may give. Any other error throws.
   */
  #isRefusal(result) {
    if (result === "error 40P01") return true;
    if (result === "error 40001" && this.keepsSnapshot) return true;
    assert.doesNotMatch(result, /^(error|rolled back)/);
    return false;
  }

  /**
   * @param {(id: number, amount: number) => Steps} add
   * @returns {Body}
   */
  *#move(add) {
    const [from, to] = [this.random.pick(ACCOUNTS), this.random.pick(ACCOUNTS)];
    const amount = this.random.between(1, 30);
    yield* add(from, -amount);
    if (this.random.chance(0.25)) {
      yield "savepoint detour";
      yield* add(this.random.pick(ACCOUNTS), 1000);
      yield "rollback to detour";
    }
    yield* add(to, amount);
    return () => {
      this.#balances = this.#balances.map(
        (balance, at) =>
          balance + amount * (Number(at + 1 === to) - Number(at + 1 === from)),
      );
    };
  }

  /** @returns {Body} */
  #transfer() {
    return this.#move(function* (id, amount) {
      const sql = `update accounts set balance = balance + ${amount} where id = ${id}`;
      assert.equal(yield sql, "count 1");
    });
  }

  /** @returns {Body} Only read committed needs the lock to lose no update. */
  #readThenWrite() {
    const lock = this.keepsSnapshot ? "" : " for update";
    return this.#move(function* (id, amount) {
      const read = yield `select balance from accounts where id = ${id}${lock}`;
      const balance = sum(numbers(read)) + amount;
      yield `update accounts set balance = ${balance} where id = ${id}`;
    });
  }

  /** @returns {Body} No statement sees half a transfer, and a snapshot does not move. */
  *#audit() {
    const first = numbers(yield BALANCES);
    assert.equal(sum(first), TOTAL);
    const id = this.random.pick(ACCOUNTS);
    const one = numbers(yield `select balance from accounts where id = ${id}`);
    assert.equal(one.length, 1);
    const second = numbers(yield BALANCES);
    assert.equal(sum(second), TOTAL);
    if (this.keepsSnapshot)
      assert.deepEqual([one, second], [[first[id - 1]], first]);
    return () => {};
  }

  /** @returns {Body} */
  *#upsert() {
    let change = 0;
    for (let left = this.random.between(1, 2); left > 0; left--) {
      const name = this.random.pick(["a", "b", "c"]);
      const insert = `insert into counts values ('${name}', 1) on conflict (name) do`;
      if (this.random.chance(0.2)) {
        change -= sum(
          numbers(
            yield `delete from counts where name = '${name}' returning n`,
          ),
        );
      } else if (this.random.chance(0.25)) {
        change += sum(numbers(yield `${insert} nothing`));
      } else {
        assert.match(
          yield `${insert} update set n = counts.n + 1 returning n`,
          /^rows \d+$/,
        );
        change++;
      }
    }
    return () => void (this.#counted += change);
  }

  /** @returns {Body} */
  *#claim() {
    const skip = this.random.maybe(0.7, () => " skip locked");
    const next = `select id from jobs where not done order by id limit 1 for update${skip}`;
    const ids = numbers(
      yield `update jobs set done = true where id = (${next}) returning id`,
    );
    return () => void this.#claimed.push(...ids);
  }

  /** @returns {Body} A doctor leaves only while the other stays, which is open to write skew. */
  *#changeShift() {
    const onCall = sum(
      numbers(yield "select count(*) from doctors where on_call"),
    );
    const id = this.random.between(1, 2);
    yield `update doctors set on_call = ${onCall < 2} where id = ${id}`;
    return () => assert.ok(onCall > 0 || this.level !== "serializable");
  }

  /** @returns {Body} */
  *#changeSchema() {
    const isColumn = this.random.chance(0.5);
    const added = isColumn ? this.#added.column : this.#added.index;
    const [old] = added;
    if (old !== undefined && this.random.chance(0.5)) {
      yield isColumn
        ? `alter table accounts drop if exists extra${old}`
        : `drop index if exists by_balance${old}`;
      return () => void added.delete(old);
    }
    const name = ++this.#names;
    yield isColumn
      ? `alter table accounts add extra${name} int default ${name}`
      : `create index by_balance${name} on accounts (balance)`;
    return () => void added.add(name);
  }
}
