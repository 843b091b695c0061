import { Plus } from "lucide-react";
import * as z from "zod";
import { DateField, SelectField, TextField } from "@/components/form/fields";
import { Form } from "@/components/form/form";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { ledgerCategories } from "@/config/labels";
import { today } from "@/lib/dates";
import * as field from "@/lib/fields";
import { addEntry } from "../api/ledger";

const schema = z.object({
  property_id: field.text(),
  category: field.oneOf(ledgerCategories),
  amount: field.positiveAmount,
  entered_on: field.day,
  note: field.optional(field.text(500)),
});

export function AddEntry({
  properties,
  propertyId = "",
}: {
  properties: Record<string, string>;
  propertyId?: string;
}) {
  return (
    <Dialog
      title="Add an entry"
      description="Rent recorded on a lease and the cost of resolved repairs are already here."
      trigger={<Button icon={Plus}>Add entry</Button>}
    >
      {(close) => (
        <Form
          schema={schema}
          defaults={{
            property_id: propertyId,
            category: "",
            amount: "",
            entered_on: today(),
            note: "",
          }}
          submitLabel="Save entry"
          done="Entry saved"
          onSubmit={addEntry}
          onDone={close}
        >
          <SelectField
            name="property_id"
            label="Property"
            blank="Choose a property"
            options={properties}
          />
          <SelectField
            name="category"
            label="Category"
            blank="Choose a category"
            options={ledgerCategories}
          />
          <TextField name="amount" label="Amount" />
          <DateField name="entered_on" label="Date" />
          <TextField name="note" label="Note (optional)" wide />
        </Form>
      )}
    </Dialog>
  );
}
