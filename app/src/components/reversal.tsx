import { Undo2 } from "lucide-react";
import * as z from "zod";
import type { Attempt } from "@/lib/attempt";
import * as field from "@/lib/fields";
import { TextField } from "./form/fields";
import { FormDialog } from "./form/form-dialog";
import { IconButton } from "./ui/button";

const schema = z.object({ reason: field.text(200) });

/** Takes an entry back by adding its opposite, with a reason. */
export function Reversal({
  name,
  reverse,
}: {
  name: string;
  reverse: (reason: string, attempt: Attempt) => Promise<unknown>;
}) {
  return (
    <FormDialog
      title={`Reverse ${name}`}
      description="It stays in the books, beside an entry that takes it back."
      trigger={<IconButton label={`Reverse ${name}`} icon={Undo2} />}
      schema={schema}
      defaults={{ reason: "" }}
      submitLabel="Reverse"
      done="Reversed"
      onSubmit={({ reason }, attempt) => reverse(reason, attempt)}
    >
      <TextField name="reason" label="Reason" wide />
    </FormDialog>
  );
}
