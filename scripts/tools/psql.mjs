// psql's backslash commands that read the catalog.
import { call } from "./programs.mjs";

const COMPARED = String.raw`
  \d zoo.* | \d+ zoo.pens | \d+ zoo.animals | \d+ zoo.meals* | \d+ zoo.report | \d+ zoo.census | \d+ zoo.copied
  \d+ zoo.spot | \da zoo.* | \dAc btree int4 | \dAf gin jsonb | \dAo btree bool_ops | \dAp btree bool_ops | \db
  \dc ascii* | \dC zoo.* | \dd zoo.* | \dD+ zoo.* | \ddp zoo | \dE | \des | \det | \deu | \dew | \df zoo.*
  \df+ zoo.* | \dg keeper | \di zoo.* | \dl | \dm zoo.* | \dn+ zoo | \do zoo.* | \dO zoo.* | \dp zoo.* | \dP zoo.*
  \dPn zoo.* | \drds anon | \drg authenticator | \dRp | \dRp+ some_tables | \dRs | \ds zoo.* | \dt zoo.* | \dT+ zoo.*
  \du+ keeper | \dv zoo.* | \dX | \dy+ | \sf zoo.listed | \sf zoo.close | \sf zoo.double | \sv zoo.report | \z zoo.pens`;

/** These show sizes, versions, or Postgres's own descriptions, so they need only run. */
const RUN = String.raw`
  \dA+ | \dconfig work_mem | \dF | \dF+ english | \dFd+ | \dFp+ | \dFt+ | \dL+ | \dP+ zoo.* | \dt+ zoo.* | \di+ zoo.*
  \dx | \dx+ citext | \l+ | \dS | \dfS+ lower | \doS+ && | \dTS+ int4 | \d+ pg_class`;

/** @type {import("./checks.mjs").Check} */
export const PSQL = {
  tool: "psql",
  steps: ({ url }) => {
    const steps = (
      /** @type {string} */ list,
      /** @type {boolean} */ isCompared,
    ) =>
      list
        .trim()
        .split(/ \| |\n +/)
        .map((command) => [
          command,
          () => {
            const { stdout } = call("psql", ["-XA", "-c", command, url]);
            return isCompared ? stdout : "";
          },
        ]);
    return Object.fromEntries([...steps(COMPARED, true), ...steps(RUN, false)]);
  },
};
