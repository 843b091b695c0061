import * as z from "zod";
import { check } from "@/lib/responses";
import { supabase } from "@/lib/supabase";
import { TextField } from "./form/fields";
import { Form } from "./form/form";

const schema = z
  .object({
    password: z.string().min(1, "This is required."),
    repeated: z.string(),
  })
  .refine(({ password, repeated }) => password === repeated, {
    path: ["repeated"],
    message: "The passwords do not match.",
  });

export function PasswordForm({
  narrow,
  onDone,
}: {
  narrow?: boolean;
  onDone?: () => void;
}) {
  return (
    <Form
      schema={schema}
      defaults={{ password: "", repeated: "" }}
      narrow={narrow}
      resets
      submitLabel="Change password"
      done="Password changed"
      onDone={onDone}
      onSubmit={async ({ password }) => {
        check(await supabase.auth.updateUser({ password }));
      }}
    >
      <TextField
        name="password"
        label="New password"
        type="password"
        autoComplete="new-password"
        hint="At least 8 characters."
      />
      <TextField
        name="repeated"
        label="Repeat the password"
        type="password"
        autoComplete="new-password"
      />
    </Form>
  );
}
