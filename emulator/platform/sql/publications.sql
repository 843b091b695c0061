-- `supabase db reset --db-url` drops every publication whose name does not start as Realtime's do.
-- Realtime's own name stays free, since dumps of real projects create it.

alter publication emulator_realtime_messages rename to supabase_realtime_emulator_messages;
