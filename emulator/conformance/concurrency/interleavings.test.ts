import { describe, expect } from "vitest";
import { Random } from "../../../scripts/differential/random.mjs";
import { interleave, race } from "../../../scripts/interleavings/drive.mjs";
import { LEVELS, Workload } from "../../../scripts/interleavings/workload.mjs";
import { testOn, Workspace } from "../harness/index.js";

const project = { "config.toml": "" };
const test = testOn(project);

// The workload asserts the invariants. These check that it had something to judge.
describe.for(LEVELS)("%s keeps its promises", (level) => {
  test("one statement at a time", async ({ sandbox }) => {
    const workload = new Workload(new Random(1), level);
    const trace = await interleave(sandbox.dbUrl, workload, 80);
    expect(trace.map(({ results }) => results[0])).toContain("waits");
    expect(workload.commits).toBeGreaterThan(30);
  });

  test("at full speed in a sandbox", async ({ sandbox }) => {
    const workload = new Workload(new Random(2), level);
    await race(sandbox.dbUrl, workload, 300);
    expect(workload.commits).toBeGreaterThan(50);
  });

  test("at full speed on disk", async () => {
    const server = await new Workspace(project).serve();
    const workload = new Workload(new Random(3), level);
    await race(server.dbUrl, workload, 300);
    expect(workload.commits).toBeGreaterThan(50);
  });
});
