import * as z from "zod";
import type { Lease } from "@/api/leases";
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

const schema = z
  .object({
    property_id: field.text(),
    tenant_name: field.text(),
    tenant_kind: field.oneOf(tenantKinds),
    tenant_email: field.optional(field.email),
    tenant_phone: field.optional(field.phone),
    starts_on: field.day,
    ends_on: field.optional(field.day),
    monthly_rent: field.positiveAmount,
    deposit: field.amountOrZero,
    deposit_refunded: field.amountOrZero,
  })
  .refine(({ starts_on, ends_on }) => !ends_on || ends_on >= starts_on, {
    path: ["ends_on"],
    message: "The lease cannot end before it starts.",
  })
  .refine(({ deposit, deposit_refunded }) => deposit_refunded <= deposit, {
    path: ["deposit_refunded"],
    message: "This is more than the deposit.",
  });

type Terms = Omit<z.output<typeof schema>, "property_id"> & { ends_on: string };

type Props = {
  /** A whole lease to edit, or the property that a new one starts with. */
  lease: Partial<Lease>;
  /** The choice of properties, for a new lease. */
  properties?: Record<string, string>;
  save: (terms: Terms, propertyId: string) => Promise<void>;
};

export function LeaseForm({ lease, properties, save }: Props) {
  const defaults = field.textsOf(keysOf(schema.shape), {
    tenant_kind: "individual",
    starts_on: today(),
    ...lease,
  });
  return (
    <Form
      schema={schema}
      defaults={defaults}
      submitLabel="Save lease"
      done="Lease saved"
      onSubmit={({ property_id, ends_on, ...terms }) =>
        save(
          {
            ...terms,
            ends_on: ends_on ?? usualEnd(terms.starts_on),
          },
          property_id,
        )
      }
    >
      <FieldGroup>The tenant</FieldGroup>
      <TextField name="tenant_name" label="Tenant's name" />
      <SelectField
        name="tenant_kind"
        label="Kind of tenant"
        options={tenantKinds}
      />
      <TextField name="tenant_email" label="Email (optional)" type="email" />
      <TextField name="tenant_phone" label="Phone (optional)" type="tel" />
      <FieldGroup>The lease</FieldGroup>
      {properties && (
        <SelectField
          name="property_id"
          label="Property"
          blank="Choose a property"
          options={properties}
          wide
        />
      )}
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
      <TextField
        name="monthly_rent"
        label="Monthly rent"
        hint={
          lease.id && "Applies to the whole term. For a rise, renew the lease."
        }
      />
      <TextField name="deposit" label="Security deposit" />
      {lease.id && (
        <TextField name="deposit_refunded" label="Deposit refunded" />
      )}
    </Form>
  );
}
