import { useState } from "react";
import * as z from "zod";
import { TextField } from "@/components/form/fields";
import { Form } from "@/components/form/form";
import { contactField, NEEDS_CONTACT, type Contact } from "../api/contact";
import { sendCode } from "../api/sign-in";
import { SentCode } from "./sent-code";

const schema = z.object({ contact: contactField(NEEDS_CONTACT) });

export function CodeSignIn() {
  const [sentTo, setSentTo] = useState<Contact>();
  if (sentTo) return <SentCode contact={sentTo} resend={sendCode} />;
  return (
    <Form
      schema={schema}
      defaults={{ contact: "" }}
      narrow
      submitLabel="Send code"
      onSubmit={async ({ contact }) => {
        await sendCode(contact);
        setSentTo(contact);
      }}
    >
      <TextField
        name="contact"
        label="Email or phone"
        autoComplete="username"
      />
    </Form>
  );
}
