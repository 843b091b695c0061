import * as z from "zod";
import { createRecord } from "@/api/records";
import {
  DateField,
  FieldGroup,
  SelectField,
  TextField,
} from "@/components/form/fields";
import { Form } from "@/components/form/form";
import { keysOf, tenantKinds } from "@/config/labels";
import { today } from "@/lib/dates";
import * as field from "@/lib/fields";
import { usualEnd } from "../usual-term";

export const tenantSchema = z.object({
  tenant_name: field.text(),
  tenant_kind: field.oneOf(tenantKinds),
  tenant_email: field.optional(field.email),
  tenant_phone: field.optional(field.phone),
});

const schema = tenantSchema
  .extend({
    property_id: field.text(),
    starts_on: field.day,
    ends_on: field.optional(field.day),
    monthly_rent: field.positiveAmount,
    deposit: field.amountOrZero,
  })
  .refine(({ starts_on, ends_on }) => !ends_on || ends_on >= starts_on, {
    path: ["ends_on"],
    message: "The lease cannot end before it starts.",
  });

export function TenantFields() {
  return (
    <>
      <TextField name="tenant_name" label="Tenant's name" />
      <SelectField
        name="tenant_kind"
        label="Kind of tenant"
        options={tenantKinds}
      />
      <TextField name="tenant_email" label="Email (optional)" type="email" />
      <TextField name="tenant_phone" label="Phone (optional)" type="tel" />
    </>
  );
}

type Props = {
  propertyId: string;
  properties: Record<string, string>;
  onAdded: (leaseId: string) => unknown;
};

export function LeaseForm({ propertyId, properties, onAdded }: Props) {
  return (
    <Form
      schema={schema}
      defaults={field.textsOf(keysOf(schema.shape), {
        tenant_kind: "individual",
        starts_on: today(),
        property_id: propertyId,
      })}
      submitLabel="Save lease"
      done="Lease saved"
      onSubmit={({ ends_on, ...lease }, attempt) =>
        createRecord(
          "leases",
          { ...lease, ends_on: ends_on ?? usualEnd(lease.starts_on) },
          attempt,
        ).then(onAdded)
      }
    >
      <FieldGroup>The tenant</FieldGroup>
      <TenantFields />
      <FieldGroup>The lease</FieldGroup>
      <SelectField
        name="property_id"
        label="Property"
        blank="Choose a property"
        options={properties}
        wide
      />
      <DateField
        name="starts_on"
        label="Start date"
        hint="Rent falls due on this day of each month."
      />
      <DateField
        name="ends_on"
        label="End date"
        hint="Leave blank for 11 months."
      />
      <TextField name="monthly_rent" label="Monthly rent" />
      <TextField
        name="deposit"
        label="Security deposit"
        hint="What you have received."
      />
    </Form>
  );
}
