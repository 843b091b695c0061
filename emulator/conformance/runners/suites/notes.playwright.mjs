// A suite as written for one shared database. The app is app.py.
import test, { expect, request } from "supabase-emulator/playwright";

const NOTES = `${process.env.EMULATOR_URL}/rest/v1/notes`;
const headers = { "content-type": "application/json" };
const add = (body) =>
  fetch(NOTES, { method: "POST", headers, body: JSON.stringify({ body }) });
const bodies = async (answer) =>
  (await answer.json()).map(({ body }) => body).sort();
const SET_UP = ["a main", "b setup", "c setup"];
const expectNotes = async (answer, ...more) =>
  expect(await bodies(answer)).toEqual([...SET_UP, ...more]);

test("one @setup", () => add("b setup"));
test("another @setup", () => add("c setup"));

for (const name of ["first", "second", "third"])
  test(`the app serves the ${name} test's copy`, async ({ page }) => {
    await add(name);
    await expectNotes(await page.goto("/"), name);
  });

test.describe("after beforeAll", () => {
  test.beforeAll(() => add("d outer"));
  test.beforeAll(({ sandbox }) =>
    sandbox.sql("insert into notes values ('e')"),
  );
  test.afterAll(async () => expectNotes(await fetch(NOTES), "d outer", "e"));

  for (const block of ["f", "g"])
    test.describe(block, () => {
      test.beforeAll(() => add(block));
      for (const name of ["x", "y"])
        test(name, async ({ request }) => {
          await add(name);
          await expectNotes(
            await request.get("/"),
            "d outer",
            "e",
            block,
            name,
          );
        });
    });
});

test.describe.serial("in series", () => {
  test("one writes", () => add("earlier"));
  test("the next reads", async () =>
    expectNotes(await fetch(NOTES), "earlier"));
});

for (const [kind, open, read, close] of [
  ["page", (browser) => browser.newPage(), "goto", "close"],
  ["request context", () => request.newContext(), "get", "dispose"],
])
  test.describe(`with a ${kind} from beforeAll`, () => {
    let kept;
    test.beforeAll(async ({ browser }) => void (kept = await open(browser)));
    test.afterAll(() => kept[close]());
    test("it sees what the test writes", async () => {
      await add("mine");
      await expectNotes(await kept[read](NOTES), "mine");
    });
  });
