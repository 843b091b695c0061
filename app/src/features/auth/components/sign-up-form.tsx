import { useState } from "react";
import * as z from "zod";
import { SelectField, TextField } from "@/components/form/fields";
import { Form } from "@/components/form/form";
import { userTypes } from "@/config/labels";
import * as field from "@/lib/fields";
import { credentialFields, type Contact } from "../api/contact";
import { resendConfirmation, signUp } from "../api/sign-in";
import { SentCode } from "./sent-code";

const schema = z.object({
  full_name: field.text(),
  user_type: field.oneOf(userTypes),
  ...credentialFields,
});

export function SignUpForm() {
  const [unconfirmed, setUnconfirmed] = useState<Contact>();
  if (unconfirmed)
    return <SentCode contact={unconfirmed} resend={resendConfirmation} />;
  return (
    <Form
      schema={schema}
      defaults={{
        full_name: "",
        user_type: "owner",
        contact: "",
        password: "",
      }}
      narrow
      submitLabel="Create account"
      onSubmit={async (values) => {
        if ((await signUp(values)) === "unconfirmed")
          setUnconfirmed(values.contact);
      }}
    >
      <TextField name="full_name" label="Full name" autoComplete="name" />
      <SelectField name="user_type" label="Account type" options={userTypes} />
      <TextField
        name="contact"
        label="Email or phone"
        autoComplete="username"
      />
      <TextField
        name="password"
        label="Password"
        type="password"
        autoComplete="new-password"
        hint="At least 8 characters."
      />
    </Form>
  );
}
