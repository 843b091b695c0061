import type { Provider, UserIdentity } from "@supabase/supabase-js";
import { check } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

export async function linkProvider(provider: Provider): Promise<void> {
  check(
    await supabase.auth.linkIdentity({
      provider,
      options: { redirectTo: `${window.location.origin}/settings` },
    }),
  );
}

export async function unlinkIdentity(identity: UserIdentity): Promise<void> {
  check(await supabase.auth.unlinkIdentity(identity));
}

export async function signOutElsewhere(): Promise<void> {
  check(await supabase.auth.signOut({ scope: "others" }));
}
