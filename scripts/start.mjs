// `npm start`: builds everything and serves the demo. Arguments go to `serve`.
import { buildRelease, releaseBinary, runUntilStopped } from "./workspace.mjs";

buildRelease();
runUntilStopped([[releaseBinary, "serve", ...process.argv.slice(2)]]);
