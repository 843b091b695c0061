import { Plus } from "lucide-react";
import * as z from "zod";
import {
  CheckboxField,
  DateField,
  SelectField,
  TextField,
} from "@/components/form/fields";
import { Form } from "@/components/form/form";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import * as field from "@/lib/fields";
import { addDuty } from "../api/compliance";

const schema = z.object({
  title: field.text(),
  property_id: field.text(),
  due_on: field.day,
  repeats_yearly: z.boolean(),
});

export function AddDuty({
  properties,
}: {
  properties: Record<string, string>;
}) {
  return (
    <Dialog
      title="Add a duty"
      description="Each new lease adds its own police verification and registration."
      trigger={
        <Button icon={Plus} className="ml-auto">
          Add duty
        </Button>
      }
    >
      {(close) => (
        <Form
          schema={schema}
          defaults={{
            title: "",
            property_id: "",
            due_on: "",
            repeats_yearly: false,
          }}
          submitLabel="Save duty"
          done="Duty saved"
          onSubmit={addDuty}
          onDone={close}
        >
          <TextField
            name="title"
            label="Duty"
            placeholder="Pay the property tax"
            wide
          />
          <SelectField
            name="property_id"
            label="Property"
            blank="Choose a property"
            options={properties}
          />
          <DateField name="due_on" label="Due date" />
          <CheckboxField name="repeats_yearly" label="Repeats every year" />
        </Form>
      )}
    </Dialog>
  );
}
