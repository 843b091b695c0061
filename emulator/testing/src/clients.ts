import {
  createClient,
  type SupabaseClient,
  type SupabaseClientOptions,
} from "@supabase/supabase-js";
import WebSocket from "ws";

/** The options of supabase-js's `createClient`. */
export type ClientOptions = SupabaseClientOptions<"public">;

/** Makes a supabase-js client. Give your own to use another copy of it. */
export type ClientFactory = (
  url: string,
  key: string,
  options: ClientOptions,
) => SupabaseClient;

type Transport = NonNullable<ClientOptions["realtime"]>["transport"];

/** Makes clients with the supabase-js that is installed beside this package. */
export const installedClient: ClientFactory = (url, key, options) => {
  try {
    return createClient(url, key, options);
  } catch (error) {
    // Node 20 has no WebSocket. Older clients find `ws` by themselves and break
    // when given it; newer ones refuse to start without it.
    if (!/WebSocket/.test(String(error))) throw error;
    const transport = WebSocket as unknown as Transport;
    const realtime = { transport, ...options.realtime };
    return createClient(url, key, { ...options, realtime });
  }
};
