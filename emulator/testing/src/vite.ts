import { connectEmulator } from "./emulator.js";
import { startEmulator, type LaunchOptions } from "./launch.js";

/** The part of Vite's `Plugin` that this one has. */
export interface VitePlugin {
  name: string;
  apply: "serve";
  configureServer(server: {
    config: { root: string; logger: { info(message: string): void } };
  }): Promise<void>;
}

/**
 * Starts the emulator with Vite's dev server or Vitest, unless one answers on its
 * port. It lasts through restarts of the dev server, and ends with the process.
 */
export function emulator(options: LaunchOptions = {}): VitePlugin {
  return {
    name: "supabase-emulator",
    apply: "serve",
    async configureServer({ config }) {
      const { port = 54321 } = options;
      const url =
        port === 0 ? process.env.EMULATOR_URL : `http://127.0.0.1:${port}`;
      const start = async () => {
        const started = await startEmulator({
          cwd: config.root,
          ...options,
          port,
        });
        started.unref();
        config.logger.info(`Emulator: ${started.status.console_url}`);
        return started;
      };
      const { apiUrl } = await (url
        ? connectEmulator(url).catch(start)
        : start());
      process.env.EMULATOR_URL = apiUrl;
    },
  };
}
