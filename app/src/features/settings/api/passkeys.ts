import { useQuery } from "@tanstack/react-query";
import { check, unwrap } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

export function usePasskeys() {
  return useQuery({
    queryKey: ["passkeys"],
    queryFn: async () => unwrap(await supabase.auth.passkey.list()),
  });
}

export async function addPasskey(): Promise<void> {
  check(await supabase.auth.registerPasskey());
}

export async function renamePasskey(
  passkeyId: string,
  friendlyName: string,
): Promise<void> {
  check(await supabase.auth.passkey.update({ passkeyId, friendlyName }));
}

export async function removePasskey(passkeyId: string): Promise<void> {
  check(await supabase.auth.passkey.delete({ passkeyId }));
}
