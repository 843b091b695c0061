import { Pencil, Plus } from "lucide-react";
import * as z from "zod";
import type { LedgerLine } from "@/api/ledger";
import { propertyOptions, useProperties } from "@/api/properties";
import { createRecord, editRecord } from "@/api/records";
import { DateField, SelectField, TextField } from "@/components/form/fields";
import { FormDialog } from "@/components/form/form-dialog";
import { Button, IconButton } from "@/components/ui/button";
import { keysOf, ledgerCategories } from "@/config/labels";
import { today } from "@/lib/dates";
import * as field from "@/lib/fields";
import { rupees } from "@/lib/money";

const schema = z.object({
  property_id: field.text(),
  category: field.oneOf(ledgerCategories),
  amount: field.positiveAmount,
  entered_on: field.pastDay,
  note: field.optional(field.text(500)),
});
const names = keysOf(schema.shape);

function EntryFields() {
  const properties = propertyOptions(useProperties().data ?? []);
  return (
    <>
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
    </>
  );
}

export function AddEntry({ propertyId }: { propertyId?: string }) {
  return (
    <FormDialog
      title="Add an entry"
      description="Rent recorded on a lease and the cost of resolved repairs are already here."
      trigger={<Button icon={Plus}>Add entry</Button>}
      schema={schema}
      defaults={field.textsOf(names, {
        property_id: propertyId,
        entered_on: today(),
      })}
      submitLabel="Save entry"
      done="Entry saved"
      onSubmit={(entry, attempt) =>
        createRecord("ledger_entries", entry, attempt)
      }
    >
      <EntryFields />
    </FormDialog>
  );
}

export function EditEntry({ line }: { line: LedgerLine }) {
  return (
    <FormDialog
      title="Correct the entry"
      trigger={
        <IconButton
          label={`Edit the entry of ${rupees(line.amount)}`}
          icon={Pencil}
        />
      }
      schema={schema}
      defaults={field.textsOf(names, line)}
      record={line}
      submitLabel="Save entry"
      done="Entry saved"
      onSubmit={(entry, attempt) =>
        editRecord("ledger_entries", line.id, entry, attempt)
      }
    >
      <EntryFields />
    </FormDialog>
  );
}
