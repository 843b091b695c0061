import type { Provider } from "@supabase/supabase-js";
import type { Enums } from "@/lib/database.types";
import { check, unwrap } from "@/lib/responses";
import { supabase } from "@/lib/supabase";
import type { Contact } from "./contact";

/** Links and providers return to the sign-in page, which can show their errors. */
const returnUrl = `${window.location.origin}/signin`;

type SignUp = {
  contact: Contact;
  password: string;
  full_name: string;
  user_type: Enums<"user_type">;
};

/** Whether the new account is signed in already, or must first be confirmed. */
export async function signUp({
  contact,
  password,
  ...data
}: SignUp): Promise<"signed-in" | "unconfirmed"> {
  const { session } = unwrap(
    await supabase.auth.signUp({
      ...contact,
      password,
      options: { data, emailRedirectTo: returnUrl },
    }),
  );
  return session ? "signed-in" : "unconfirmed";
}

export async function resendConfirmation(contact: Contact): Promise<void> {
  check(
    await supabase.auth.resend(
      "email" in contact
        ? {
            ...contact,
            type: "signup",
            options: { emailRedirectTo: returnUrl },
          }
        : { ...contact, type: "sms" },
    ),
  );
}

export async function signInWithPassword({
  contact,
  password,
}: {
  contact: Contact;
  password: string;
}): Promise<void> {
  check(await supabase.auth.signInWithPassword({ ...contact, password }));
}

export async function sendCode(contact: Contact): Promise<void> {
  check(
    await supabase.auth.signInWithOtp({
      ...contact,
      options: { shouldCreateUser: false, emailRedirectTo: returnUrl },
    }),
  );
}

export async function verifyCode(
  contact: Contact,
  token: string,
): Promise<void> {
  check(
    await supabase.auth.verifyOtp(
      "email" in contact
        ? { ...contact, token, type: "email" }
        : { ...contact, token, type: "sms" },
    ),
  );
}

export async function signInWithPasskey(): Promise<void> {
  check(await supabase.auth.signInWithPasskey());
}

export async function signInWithProvider(provider: Provider): Promise<void> {
  check(
    await supabase.auth.signInWithOAuth({
      provider,
      options: { redirectTo: returnUrl },
    }),
  );
}

export async function sendRecoveryLink(email: string): Promise<void> {
  check(
    await supabase.auth.resetPasswordForEmail(email, {
      redirectTo: `${window.location.origin}/reset-password`,
    }),
  );
}
