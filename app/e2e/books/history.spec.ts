import { test } from "supabase-emulator/playwright";
import { playHistory } from "./history";

const HISTORIES = Number(process.env.HISTORIES ?? 3);

for (let seed = 1; seed <= HISTORIES; seed++) {
  test(`random tenancy history ${seed} balances, and its past never changes`, async ({
    sandbox,
  }) => {
    // Without the sample data, each step reads only its own rows.
    await sandbox.sql("truncate properties, receipts cascade");
    const owner = await sandbox.createUser();
    await playHistory(
      {
        sql: (query, params) => sandbox.sql(query, params, { as: owner }),
        setDay: (day) => sandbox.setClock(`${day}T06:00:00Z`),
      },
      seed,
      45,
    );
  });
}
