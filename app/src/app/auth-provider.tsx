import type { Session } from "@supabase/supabase-js";
import { useEffect, useMemo, useState, type ReactNode } from "react";
import { AuthContext } from "@/lib/auth";
import { queryClient } from "@/lib/query-client";
import { supabase } from "@/lib/supabase";

async function signOut(): Promise<void> {
  const { error } = await supabase.auth.signOut({ scope: "local" });
  if (error) console.error("Error signing out:", error);
}

export function AuthProvider({ children }: { children: ReactNode }) {
  const [state, setState] = useState<{
    session: Session | null;
    loading: boolean;
  }>({ session: null, loading: true });

  useEffect(() => {
    let previous: Session | null | undefined;
    const { data } = supabase.auth.onAuthStateChange((_event, session) => {
      // One user's records must never show in the next user's session.
      if (previous !== undefined && previous?.user.id !== session?.user.id)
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
