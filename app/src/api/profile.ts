import { useQuery } from "@tanstack/react-query";
import { createContext, use } from "react";
import type { Tables } from "@/lib/database.types";
import { unwrap } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

export type Profile = Tables<"profiles">;

export function useProfileQuery() {
  return useQuery({
    queryKey: ["profile"],
    queryFn: async () =>
      unwrap(await supabase.from("profiles").select().single()),
  });
}

export const ProfileContext = createContext<Profile | null>(null);

/** The signed-in user's profile, which the workspace loads before any of its pages. */
export function useProfile(): Profile {
  const profile = use(ProfileContext);
  if (!profile)
    throw new Error("useProfile needs the workspace layout above it");
  return profile;
}

/** What an account does with properties. Row security enforces it; the app only hides what is of no use. */
export type Role = "holder" | "manager" | "tenant";

export function useRole(): Role {
  const { user_type } = useProfile();
  if (user_type === "tenant") return "tenant";
  return user_type === "property_manager" ? "manager" : "holder";
}
