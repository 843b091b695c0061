import * as z from "zod";
import { SelectField, TextField } from "@/components/form/fields";
import { Form } from "@/components/form/form";
import { listingKinds, propertyTypes } from "@/config/labels";
import * as field from "@/lib/fields";

const schema = z.object({
  q: z.string().trim(),
  for: z.string(),
  type: z.string(),
  bedrooms: z.string(),
  budget: field.optional(field.positiveAmount),
  sort: z.string(),
});

export function SearchForm({
  params,
  onSearch,
}: {
  params: URLSearchParams;
  onSearch: (params: URLSearchParams) => void;
}) {
  const defaults = Object.fromEntries(
    Object.keys(schema.shape).map((name) => [name, params.get(name) ?? ""]),
  );

  function search(values: z.output<typeof schema>): Promise<void> {
    const given = Object.entries({
      ...values,
      agent: params.get("agent"),
    }).filter(([, value]) => value);
    onSearch(
      new URLSearchParams(given.map(([name, value]) => [name, String(value)])),
    );
    return Promise.resolve();
  }

  return (
    <search className="card block self-start p-5">
      <Form
        schema={schema}
        defaults={defaults}
        narrow
        submitLabel="Search"
        onSubmit={search}
      >
        <TextField name="q" label="City, locality or name" type="search" />
        <div className="grid grid-cols-2 gap-4 lg:grid-cols-1">
          <SelectField
            name="for"
            label="Rent or buy"
            blank="Either"
            options={listingKinds}
          />
          <SelectField
            name="type"
            label="Type"
            blank="Any"
            options={propertyTypes}
          />
          <SelectField
            name="bedrooms"
            label="Bedrooms"
            blank="Any"
            options={{
              1: "1 or more",
              2: "2 or more",
              3: "3 or more",
              4: "4 or more",
            }}
          />
          <TextField
            name="budget"
            label="Highest price"
            placeholder="60,000 or 2 Cr"
          />
        </div>
        <SelectField
          name="sort"
          label="Sort by"
          blank="Newest"
          options={{
            cheapest: "Price, low to high",
            dearest: "Price, high to low",
          }}
        />
      </Form>
    </search>
  );
}
