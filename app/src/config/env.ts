/** The public key of every local Supabase stack. */
const LOCAL_ANON_KEY =
  "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJpc3MiOiJzdXBhYmFzZS1kZW1vIiwicm9sZSI6ImFub24iLCJleHAiOjE5ODM4MTI5OTZ9.CRXP1A7WOeoJeXxjNni43kdQwgnWNReilDMblYTn_I0";

export const env = {
  supabaseUrl: import.meta.env.VITE_SUPABASE_URL ?? window.location.origin,
  supabaseAnonKey: import.meta.env.VITE_SUPABASE_ANON_KEY ?? LOCAL_ANON_KEY,
};
