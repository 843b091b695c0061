/** Plays a random tenancy history against the database, beside a plain model of what it should hold. */
import { expect } from "@playwright/test";
import {
  addDays,
  addMonths,
  daysBetween,
  financialYear,
  financialYearOf,
} from "../../src/lib/dates";

type Backend = {
  sql: (query: string, params?: unknown[]) => Promise<Record<string, never>[]>;
  setDay: (day: string) => Promise<void>;
};
type Term = {
  id: string;
  from: string;
  to: string;
  rents: Map<string, number>;
};

/** In paise, summed day by day. */
function rentCharged(terms: Term[], today: string): number {
  let total = 0;
  for (const { from, to, rents } of terms) {
    const changes = [...rents].sort();
    for (
      let month = 0;
      addMonths(from, month) <= (to < today ? to : today);
      month++
    ) {
      const [due, next] = [addMonths(from, month), addMonths(from, month + 1)];
      let sum = 0;
      for (let day = due; day < next && day <= to; day = addDays(day, 1))
        sum += changes.findLast(([start]) => start <= day)[1] * 100;
      total += Math.round(sum / daysBetween(due, next));
    }
  }
  return total;
}

export async function playHistory(
  { sql, setDay }: Backend,
  seed: number,
  steps: number,
): Promise<void> {
  let state = seed * 7919;
  const below = (limit: number) =>
    (state = (state * 48271) % 2147483647) % limit;
  const one = async (query: string, params?: unknown[]) =>
    (await sql(query, params))[0];

  let today = addDays("2030-01-20", below(20));
  await setDay(today);
  const property = await one(
    "insert into properties (name, property_type, city, purchased_on, purchase_price) values ('Flat', 'apartment', 'Pune', '2020-01-01', 100) returning id",
  );
  const from = addDays(today, -below(90));
  const first = await one(
    "insert into leases (property_id, tenant_name, starts_on, ends_on, monthly_rent, deposit) values ($1, 'Asha', $2, $3, 30000, 60000) returning id, tenancy_id",
    [property.id, from, addDays(from, 200)],
  );
  const tenancy = first.tenancy_id;

  let terms: Term[] = [
    {
      id: first.id,
      from,
      to: addDays(from, 200),
      rents: new Map([[from, 30000]]),
    },
  ];
  const payments = new Map<string, number>();
  let [otherCharges, applied, deposit] = [0, 0, 60000];
  const reversible: { id: string; undo: () => void }[] = [];
  const closedYears = new Map<number, unknown>();
  const seen = new Map<string, unknown>();

  const balance = () =>
    rentCharged(terms, today) +
    100 *
      (otherCharges -
        applied -
        [...payments.values()].reduce((a, b) => a + b, 0));
  const someDay = () => {
    const term = terms[below(terms.length)];
    return {
      term,
      day: addDays(term.from, below(daysBetween(term.from, term.to) + 1)),
    };
  };
  const yearOf = (year: number) => {
    const { from, to } = financialYear(year);
    return one(
      `select (select json_agg(t) from property_totals($1, $2) t) as totals, (select json_agg(c) from year_costs($3) c) as costs,
        (select sum(amount) from tenancy_entries where entered_on <= $2) as entries,
        (select sum(amount) from deposit_entries where entered_on <= $2) as deposits`,
      [from, to, year],
    );
  };
  /** Whether it was saved, which it must be exactly when `reason` is false. */
  const attempt = async (
    reason: string | false,
    query: string,
    params: unknown[],
  ) => {
    if (!reason) return one(query, params);
    await expect(sql(query, params)).rejects.toThrow(reason);
  };
  const ifClosed = (day: string) =>
    financialYearOf(day) <= Math.max(...closedYears.keys()) && "is closed";

  const events = {
    async wait() {
      today = addDays(today, 1 + below(70));
      await setDay(today);
    },
    async pay() {
      const [amount, day] = [1 + below(70000), addDays(today, -below(60))];
      const saved = await attempt(
        ifClosed(day),
        "insert into rent_payments (lease_id, paid_on, amount, method) values ($1, $2, $3, 'upi') returning id",
        [someDay().term.id, day, amount],
      );
      if (saved) payments.set(saved.id, amount);
    },
    async correct() {
      const id = [...payments.keys()][below(payments.size || 1)];
      if (!id) return;
      payments.delete(id);
      if (below(2)) return sql("delete from rent_payments where id = $1", [id]);
      const [replacement, amount] = [crypto.randomUUID(), 1 + below(70000)];
      await sql("select correct_payment($1, 'Typo', $2, $3, $4, 0, 'cash')", [
        id,
        replacement,
        today,
        amount,
      ]);
      payments.set(replacement, amount);
    },
    async changeRent() {
      const [{ term, day }, rent] = [someDay(), 20000 + below(30000)];
      await sql("select change_rent($1, $2, $3)", [tenancy, day, rent]);
      term.rents.set(day, rent);
    },
    async renew() {
      const last = terms.at(-1);
      const [from, to, rent] = [
        addDays(last.to, 1),
        addDays(last.to, 30 + below(300)),
        20000 + below(30000),
      ];
      const { id } = await one("select renew_lease($1, $2, $3) as id", [
        last.id,
        to,
        rent,
      ]);
      terms.push({ id, from, to, rents: new Map([[from, rent]]) });
    },
    async endEarly() {
      const { term, day } = someDay();
      await sql("select end_tenancy($1, $2)", [tenancy, day]);
      terms = terms.filter(({ from }) => from <= day);
      term.to = day;
    },
    async deleteRenewal() {
      if (terms.length > 1)
        await sql("delete from leases where id = $1", [terms.pop().id]);
    },
    async charge() {
      const kind = ["fee", "waiver", "refund"][below(3)];
      const amount = (kind === "waiver" ? -1 : 1) * (1 + below(5000));
      const saved = await attempt(
        kind === "refund" && balance() + 100 * amount > 0 && "paid in excess",
        "insert into tenancy_charges (tenancy_id, kind, entered_on, amount, note) values ($1, $2, $3, $4, 'Why') returning id",
        [tenancy, kind, today, amount],
      );
      if (!saved) return;
      otherCharges += amount;
      reversible.push({ id: saved.id, undo: () => (otherCharges -= amount) });
    },
    async moveDeposit() {
      const [kind, amount] = [
        ["received", "refunded", "kept", "applied"][below(4)],
        1 + below(30000),
      ];
      const reason =
        (kind !== "received" && amount > deposit && "deposit held") ||
        (kind === "applied" && 100 * amount > balance() && "tenant owes");
      const saved = await attempt(
        reason,
        "insert into deposit_entries (tenancy_id, kind, entered_on, amount, note) values ($1, $2, $3, $4, 'Why') returning id",
        [tenancy, kind, today, amount],
      );
      const move = (sign: number) => {
        deposit += sign * (kind === "received" ? amount : -amount);
        if (kind === "applied") applied += sign * amount;
      };
      if (saved) move(1);
      if (saved && kind !== "received")
        reversible.push({ id: saved.id, undo: () => move(-1) });
    },
    async reverse() {
      const entry = reversible.shift();
      if (entry) await sql("select reverse_entry($1, 'Mistake')", [entry.id]);
      entry?.undo();
    },
    async closeYear() {
      const year = financialYearOf(today) - 1;
      if (!closedYears.has(year)) closedYears.set(year, await yearOf(year));
      await sql("select close_year($1)", [year]);
      await sql("update properties set purchase_price = purchase_price + 1");
    },
  };

  const names = [...Object.keys(events), "wait", "wait", "pay", "pay"];
  const happened = [];
  for (let step = 0; step < steps; step++) {
    happened.push(names[below(names.length)]);
    await events[happened.at(-1)]();
    const where = `seed ${seed}: ${happened.join(", ")}`;

    const stored = await one(
      `select (select row_to_json(t) from tenancy_overview t) as tenancy,
        (select coalesce(sum(outstanding), 0)::float8 from tenancy_dues($1)) as outstanding,
        (select sum(case when kind = 'received' then amount else -amount end)::float8 from deposit_entries) as deposit,
        (select coalesce(json_agg(to_jsonb(r) - 'cancelled_on' - 'cancelled_because' order by number), '[]') from receipts r) as receipts,
        (select coalesce(json_agg(e), '[]') from tenancy_entries e) as entries`,
      [tenancy],
    );
    const owed = balance() / 100;
    expect(stored, where).toMatchObject({
      tenancy: { balance: owed, deposit_held: deposit },
      deposit,
      outstanding: Math.max(owed, 0),
    });
    expect(
      stored.receipts.map(({ number }) => number),
      where,
    ).toEqual(stored.receipts.map((_, index) => index + 1));

    // Whatever has been seen once is there, unchanged, ever after.
    const now = new Map([
      ...stored.receipts.map((receipt) => [receipt.id, receipt]),
      ...stored.entries.map(({ id, kind, entered_on, amount }) => [
        `${kind} ${id}`,
        { kind, entered_on, amount },
      ]),
    ]);
    expect(
      new Map([...seen.keys()].map((key) => [key, now.get(key)])),
      where,
    ).toEqual(seen);
    for (const [key, value] of now) seen.set(key, value);
    for (const [year, figures] of closedYears)
      expect(await yearOf(year), where).toEqual(figures);
  }
}
