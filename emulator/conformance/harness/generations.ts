import type { ClientFactory } from "supabase-emulator";
import { createClient } from "supabase-js-2.49";
import { installedClient } from "../../testing/src/clients.js";

/** A version of supabase-js. */
export interface Generation {
  name: string;
  createClient: ClientFactory;
}

/** The current client, and the last that speaks the older realtime framing. */
export const generations: Generation[] = [
  { name: "current supabase-js", createClient: installedClient },
  {
    name: "supabase-js 2.49",
    createClient: createClient as unknown as ClientFactory,
  },
];
