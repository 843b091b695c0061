export { startApp, type App, type AppOptions } from "./app/index.js";
export { Backend } from "./backend.js";
export { findBinary } from "./binary.js";
export type { ClientFactory, ClientOptions } from "./clients.js";
export { EmulatorError } from "./control.js";
export { connectEmulator, Emulator } from "./emulator.js";
export {
  LaunchedEmulator,
  startEmulator,
  type LaunchOptions,
} from "./launch.js";
export { RaceError } from "./race/error.js";
export { Sandbox } from "./sandbox.js";
export type * from "./types.js";
