import * as z from "zod";
import type { Deal } from "@/api/deals";
import { propertyOptions, useProperties } from "@/api/properties";
import {
  DateField,
  SelectField,
  TextAreaField,
  TextField,
} from "@/components/form/fields";
import { Form } from "@/components/form/form";
import { Loaded } from "@/components/ui/loaded";
import { dealKinds, dealStages, keysOf } from "@/config/labels";
import type { Attempt } from "@/lib/attempt";
import * as field from "@/lib/fields";

const schema = z.object({
  title: field.text(),
  kind: field.oneOf(dealKinds),
  stage: field.oneOf(dealStages),
  client_name: field.text(),
  client_phone: field.optional(field.phone),
  value: field.positiveAmount,
  commission_percent: field
    .optional(
      field
        .numberBetween(0, 100)
        .refine(
          (value) => Number(value.toFixed(4)) === value,
          "Use at most four decimals.",
        ),
    )
    .transform((value) => value ?? 0),
  property_id: field.optional(field.text()),
  expected_on: field.optional(field.day),
  notes: field.optional(field.text(2000)),
});

export function DealForm({
  deal,
  save,
}: {
  deal?: Partial<Deal>;
  save: (values: z.output<typeof schema>, attempt: Attempt) => Promise<void>;
}) {
  return (
    <Loaded queries={{ properties: useProperties() }}>
      {({ properties }) => (
        <Form
          schema={schema}
          defaults={field.textsOf(keysOf(schema.shape), {
            kind: "sale",
            stage: "lead",
            ...deal,
          })}
          record={deal}
          submitLabel="Save deal"
          done="Deal saved"
          onSubmit={save}
        >
          <TextField name="title" label="Title" wide />
          <SelectField name="kind" label="Kind" options={dealKinds} />
          <SelectField name="stage" label="Stage" options={dealStages} />
          <TextField name="client_name" label="Client's name" />
          <TextField
            name="client_phone"
            label="Client's phone (optional)"
            type="tel"
          />
          <TextField
            name="value"
            label="Value"
            hint="For a letting, the rent over the whole term."
          />
          <TextField
            name="commission_percent"
            label="Commission (%)"
            inputMode="decimal"
          />
          <SelectField
            name="property_id"
            label="Property"
            blank="Not one of mine"
            options={propertyOptions(properties)}
          />
          <DateField name="expected_on" label="Closing date (optional)" />
          <TextAreaField name="notes" label="Notes (optional)" />
        </Form>
      )}
    </Loaded>
  );
}
