import * as z from "zod";
import * as field from "@/lib/fields";
import { TextField } from "./form/fields";
import { Form } from "./form/form";

const schema = z.object({ code: field.code });

export function CodeForm({
  verify,
  onDone,
}: {
  verify: (code: string) => Promise<void>;
  onDone?: () => void;
}) {
  return (
    <Form
      schema={schema}
      defaults={{ code: "" }}
      narrow
      submitLabel="Verify"
      onSubmit={({ code }) => verify(code)}
      onDone={onDone}
    >
      <TextField
        name="code"
        label="Code"
        inputMode="numeric"
        autoComplete="one-time-code"
      />
    </Form>
  );
}
