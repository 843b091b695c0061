// Sends what a process asks of the emulator's usual addresses to a sandbox.
import { addDatabase, once } from "./current.js";
import { routeHttp } from "./http.js";
import { routePg } from "./pg.js";
import { routeSockets } from "./sockets.js";

/** Makes HTTP follow the current sandbox, and Postgres too once `dbUrl` is known. */
export function routeOutgoing(dbUrl?: string): void {
  if (dbUrl) addDatabase(dbUrl);
  once("outgoing", () => {
    routeHttp();
    routePg();
    routeSockets();
  });
}
