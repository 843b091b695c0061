import { createClient } from "@supabase/supabase-js";
import { env } from "@/config/env";
import type { Database } from "./database.types";

export const supabase = createClient<Database>(
  env.supabaseUrl,
  env.supabaseAnonKey,
  { realtime: { heartbeatIntervalMs: 30_000 } },
);
