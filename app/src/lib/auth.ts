import type { Session, User } from "@supabase/supabase-js";
import { createContext, use } from "react";

export type Auth = {
  user: User | null;
  session: Session | null;
  /** True until the first session check or auth change. */
  loading: boolean;
  signOut: () => Promise<void>;
};

export const AuthContext = createContext<Auth | null>(null);

export function useAuth(): Auth {
  const auth = use(AuthContext);
  if (!auth) throw new Error("useAuth needs an AuthProvider above it");
  return auth;
}

/** The user on a protected screen. */
export function useUser(): User {
  const { user } = useAuth();
  if (!user) throw new Error("useUser needs a signed-in user");
  return user;
}

/** An account made with a phone number has no email. */
export function contactOf(user: User): string {
  return user.email ? user.email : `+${user.phone ?? ""}`;
}

/** Whether the account has a second factor that this session has yet to pass. */
export function needsSecondFactor({ user, access_token }: Session): boolean {
  if (!user.factors?.some((factor) => factor.status === "verified"))
    return false;
  const payload = access_token.split(".")[1] ?? "";
  const claims = JSON.parse(
    atob(payload.replaceAll("-", "+").replaceAll("_", "/")),
  ) as { aal?: string };
  return claims.aal !== "aal2";
}
