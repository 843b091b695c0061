// A suite as written for a local Supabase, which Vitest and Jest both run.
const { createClient } = require("@supabase/supabase-js");
const { Client } = require("pg");
const transport = require("ws");

const { EMULATOR_URL, KEY, DB, MAIL } = process.env;

module.exports = ({ beforeAll, beforeEach, describe, expect, test }) => {
  const supabase = createClient(EMULATOR_URL, KEY, { realtime: { transport } });
  const add = (body) => supabase.from("notes").insert({ body }).throwOnError();
  const bodies = async () =>
    (await supabase.from("notes").select()).data.map(({ body }) => body);

  beforeAll(() => add("for all"));

  describe("in turn", () => {
    beforeEach(() => add("for each"));

    test.each(["a", "b"])("%s has its own rows and mail", async (name) => {
      await add(name);
      await supabase.auth.signInWithOtp({ email: `${name}@example.com` });
      expect(await bodies()).toEqual(["for all", "for each", name]);
      const inbox = await (await fetch(`${MAIL}/api/v1/messages`)).json();
      expect(inbox.total).toBe(1);
      const client = new Client(DB);
      await client.connect();
      expect((await client.query("table notes")).rowCount).toBe(3);
      await client.end();
    });
  });

  test.concurrent.each(["c", "d", "e"])("%s too, at once", async (name) => {
    await add(name);
    await new Promise((done) => setTimeout(done, 100));
    expect(await bodies()).toEqual(["for all", name]);
  });
};
