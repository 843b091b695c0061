import { check, unwrap } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

/** Starts a challenge, which for a phone factor sends the text message. */
export async function challengeFactor(factorId: string): Promise<string> {
  return unwrap(await supabase.auth.mfa.challenge({ factorId })).id;
}

/** A phone's code belongs to the challenge that sent it. An authenticator app's needs a fresh one. */
export async function verifyFactor(
  factorId: string,
  code: string,
  sentChallengeId?: string,
): Promise<void> {
  const challengeId = sentChallengeId ?? (await challengeFactor(factorId));
  check(await supabase.auth.mfa.verify({ factorId, challengeId, code }));
}
