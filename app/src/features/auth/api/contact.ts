import * as z from "zod";
import { parsePhone } from "@/lib/phone";

/** How an account is reached, in the shape that supabase-js takes. */
export type Contact = { email: string } | { phone: string };

const NEEDS_CREDENTIALS =
  "You must provide either an email or phone number and a password";
export const NEEDS_CONTACT =
  "You must provide either an email or phone number.";

export function contactField(whenBlank: string): z.ZodType<Contact, string> {
  return z
    .string()
    .trim()
    .transform((text, context) => {
      const phone = parsePhone(text);
      if (phone) return { phone };
      if (z.email().safeParse(text).success) return { email: text };
      context.addIssue(
        text ? "Enter an email address or a mobile number." : whenBlank,
      );
      return z.NEVER;
    });
}

export const credentialFields = {
  contact: contactField(NEEDS_CREDENTIALS),
  password: z.string().min(1, NEEDS_CREDENTIALS),
};

export function contactText(contact: Contact): string {
  return "email" in contact ? contact.email : contact.phone;
}
