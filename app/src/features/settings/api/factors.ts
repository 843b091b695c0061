import { challengeFactor } from "@/api/second-factor";
import { check, unwrap } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

/** An enrolment that was abandoned still holds its name, and would block the next one. */
async function dropUnverifiedFactors(): Promise<void> {
  const { all } = unwrap(await supabase.auth.mfa.listFactors());
  for (const { id, status } of all) {
    if (status === "unverified")
      check(await supabase.auth.mfa.unenroll({ factorId: id }));
  }
}

export async function enrolAuthenticator(
  friendlyName: string,
): Promise<{ id: string; qrCode: string; secret: string }> {
  await dropUnverifiedFactors();
  const { id, totp } = unwrap(
    await supabase.auth.mfa.enroll({
      factorType: "totp",
      friendlyName,
      issuer: "Aangan",
    }),
  );
  return { id, qrCode: totp.qr_code, secret: totp.secret };
}

export async function enrolPhone(
  phone: string,
): Promise<{ id: string; challengeId: string }> {
  await dropUnverifiedFactors();
  const { id } = unwrap(
    await supabase.auth.mfa.enroll({
      factorType: "phone",
      friendlyName: phone,
      phone,
    }),
  );
  return { id, challengeId: await challengeFactor(id) };
}

export async function removeFactor(factorId: string): Promise<void> {
  check(await supabase.auth.mfa.unenroll({ factorId }));
  // The stored session still lists the factor.
  check(await supabase.auth.refreshSession());
}
