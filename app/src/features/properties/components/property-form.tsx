import * as z from "zod";
import type { Property } from "@/api/properties";
import {
  DateField,
  FieldGroup,
  SelectField,
  TextAreaField,
  TextField,
} from "@/components/form/fields";
import { Form } from "@/components/form/form";
import { keysOf, listingKinds, propertyTypes } from "@/config/labels";
import type { Attempt } from "@/lib/attempt";
import * as field from "@/lib/fields";
import { propertyFields } from "../property-fields";

const schema = z
  .object({
    ...propertyFields,
    property_type: field.oneOf(propertyTypes),
    purchased_on: field.optional(field.day),
    listed_for: field.optional(field.oneOf(listingKinds)),
    asking_price: field.optional(field.positiveAmount),
  })
  .refine(({ listed_for, asking_price }) => !listed_for || asking_price, {
    path: ["asking_price"],
    message: "A public listing needs a price.",
  });

type Props = {
  property?: Property;
  save: (values: z.output<typeof schema>, attempt: Attempt) => Promise<void>;
};

export function PropertyForm({ property, save }: Props) {
  const defaults = {
    ...field.textsOf(keysOf(schema.shape), property),
    property_type: property?.property_type ?? "apartment",
  };
  return (
    <Form
      schema={schema}
      defaults={defaults}
      record={property}
      submitLabel="Save property"
      done="Property saved"
      onSubmit={save}
    >
      <FieldGroup>The property</FieldGroup>
      <TextField name="name" label="Name" />
      <SelectField name="property_type" label="Type" options={propertyTypes} />
      <TextField name="address" label="Street address" />
      <TextField name="locality" label="Locality" />
      <TextField name="city" label="City" />
      <TextField name="state" label="State" />
      <TextField name="bedrooms" label="Bedrooms" inputMode="decimal" />
      <TextField name="area_sqft" label="Area (sq ft)" inputMode="decimal" />
      <FieldGroup>Cost and value</FieldGroup>
      <DateField name="purchased_on" label="Purchase date" />
      <TextField
        name="purchase_price"
        label="Purchase price"
        placeholder="85 lakh or 85,00,000"
      />
      <TextField name="stamp_duty" label="Stamp duty and registration" />
      <TextField name="current_value" label="Current value" />
      <FieldGroup>Public listing</FieldGroup>
      <SelectField
        name="listed_for"
        label="Listing"
        blank="Not listed"
        options={listingKinds}
        hint="Its cost and street address stay private."
      />
      <TextField
        name="asking_price"
        label="Asking price"
        hint="For a rental, the monthly rent."
      />
      <TextAreaField name="description" label="Description" />
    </Form>
  );
}
