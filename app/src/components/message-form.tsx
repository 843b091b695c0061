import * as z from "zod";
import * as field from "@/lib/fields";
import { TextAreaField, TextField } from "./form/fields";
import { Form } from "./form/form";

const schema = z.object({
  name: field.text(),
  email: field.email,
  phone: field.optional(field.phone),
  message: field.text(2000),
});

type Props = {
  submitLabel: string;
  done: string;
  narrow?: boolean;
  send: (message: z.output<typeof schema> & { id: string }) => Promise<void>;
};

/** A message from a visitor, with a way to reply. */
export function MessageForm({ send, ...form }: Props) {
  return (
    <Form
      schema={schema}
      defaults={{ name: "", email: "", phone: "", message: "" }}
      resets
      onSubmit={(message, { id }) => send({ ...message, id })}
      {...form}
    >
      <TextField name="name" label="Your name" autoComplete="name" wide />
      <TextField name="email" label="Email" type="email" autoComplete="email" />
      <TextField
        name="phone"
        label="Phone (optional)"
        type="tel"
        autoComplete="tel"
      />
      <TextAreaField name="message" label="Message" />
    </Form>
  );
}
