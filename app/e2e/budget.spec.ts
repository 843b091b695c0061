import { gzipSync } from "node:zlib";
import { expect, test } from "./fixtures";

test("the landing page loads under 250 kB of gzipped script", async ({
  page,
}) => {
  const scripts: Promise<Buffer>[] = [];
  page.on("response", (response) => {
    if (new URL(response.url()).pathname.endsWith(".js"))
      scripts.push(response.body());
  });
  await page.goto("/");
  await expect(page.getByRole("figure")).toHaveCount(3);

  const bytes = (await Promise.all(scripts)).reduce(
    (total, script) => total + gzipSync(script).length,
    0,
  );
  test
    .info()
    .annotations.push({ type: "gzipped bytes", description: String(bytes) });
  expect(bytes).toBeGreaterThan(0);
  expect(bytes).toBeLessThan(250_000);
});
