import { Pencil, Plus } from "lucide-react";
import * as z from "zod";
import type { Duty } from "@/api/duties";
import { propertyOptions, useProperties } from "@/api/properties";
import { createRecord, editRecord } from "@/api/records";
import {
  CheckboxField,
  DateField,
  SelectField,
  TextField,
} from "@/components/form/fields";
import { FormDialog } from "@/components/form/form-dialog";
import { Button, IconButton } from "@/components/ui/button";
import * as field from "@/lib/fields";

const schema = z.object({
  title: field.text(200),
  property_id: field.text(),
  due_on: field.day,
  repeats_yearly: z.boolean(),
});

function DutyFields({ properties }: { properties: Record<string, string> }) {
  return (
    <>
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
    </>
  );
}

export function AddDuty({
  properties,
}: {
  properties: Record<string, string>;
}) {
  return (
    <FormDialog
      title="Add a duty"
      description="Each new lease adds its own police verification and registration."
      trigger={
        <Button icon={Plus} className="ml-auto">
          Add duty
        </Button>
      }
      schema={schema}
      defaults={{
        title: "",
        property_id: "",
        due_on: "",
        repeats_yearly: false,
      }}
      submitLabel="Save duty"
      done="Duty saved"
      onSubmit={(duty, attempt) => createRecord("duties", duty, attempt)}
    >
      <DutyFields properties={properties} />
    </FormDialog>
  );
}

export function EditDuty({ duty }: { duty: Duty }) {
  const properties = propertyOptions(useProperties().data ?? []);
  return (
    <FormDialog
      title="Correct the duty"
      trigger={<IconButton label={`Edit ${duty.title}`} icon={Pencil} />}
      schema={schema}
      defaults={duty}
      record={duty}
      submitLabel="Save duty"
      done="Duty saved"
      onSubmit={(changes, attempt) =>
        editRecord("duties", duty.id, changes, attempt)
      }
    >
      <DutyFields
        properties={
          duty.lease_id
            ? { [duty.property_id]: duty.properties.name }
            : properties
        }
      />
    </FormDialog>
  );
}
