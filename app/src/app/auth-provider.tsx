import type { Session } from "@supabase/supabase-js";
import { useEffect, useMemo, useState, type ReactNode } from "react";
import { AuthContext, needsSecondFactor } from "@/lib/auth";
import { queryClient } from "@/lib/query-client";
import { supabase } from "@/lib/supabase";

async function signOut(): Promise<void> {
  const { error } = await supabase.auth.signOut({ scope: "local" });
  if (error) console.error("Error signing out:", error);
}

function holderOf(session: Session | null): string | null {
  return session && !needsSecondFactor(session) ? session.user.id : null;
}

export function AuthProvider({ children }: { children: ReactNode }) {
  const [state, setState] = useState<{
    session: Session | null;
    loading: boolean;
  }>({ session: null, loading: true });

  useEffect(() => {
    let previous: Session | null | undefined;
    const { data } = supabase.auth.onAuthStateChange((_event, session) => {
      // One user's records must never show in the next user's session, nor the
      // empty lists of a locked session once it has passed its second factor.
      if (previous !== undefined && holderOf(previous) !== holderOf(session))
        void queryClient.resetQueries();
      previous = session;
      setState({ session, loading: false });
    });
    return () => {
      data.subscription.unsubscribe();
    };
  }, []);

  const auth = useMemo(
    () => ({ ...state, user: state.session?.user ?? null, signOut }),
    [state],
  );
  return <AuthContext value={auth}>{children}</AuthContext>;
}
