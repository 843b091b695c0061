// For `node --import`: an app's server passes on the sandbox of each request.
import { fetchStatus } from "./control.js";
import { addDatabase, once } from "./routing/current.js";
import { routeIncoming } from "./routing/incoming.js";
import { routeOutgoing } from "./routing/index.js";
import { keyNextCache } from "./routing/next.js";
import "./routing/outside.js";

let isKnown = false;
let asking: Promise<void> | undefined;

/** The emulator may start after the app, so the first tagged request asks for its ports. */
function findDatabase(): Promise<void> | undefined {
  if (isKnown) return undefined;
  return (asking ??= fetchStatus()
    .then(
      ({ db_url }) => addDatabase(db_url),
      (error: Error) =>
        process.emitWarning(
          `${error.message} Postgres connections will not follow the sandbox, and no stub will answer.`,
        ),
    )
    .then(() => void (isKnown = true)));
}

routeOutgoing(
  process.env.EMULATOR_EXEC ? process.env.SUPABASE_DB_URL : undefined,
);
once("incoming", () => {
  routeIncoming(findDatabase);
  keyNextCache();
});
