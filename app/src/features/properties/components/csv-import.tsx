import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import type { Property } from "@/api/properties";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Panel } from "@/components/ui/panel";
import { Table, type Column } from "@/components/ui/table";
import { propertyTypes } from "@/config/labels";
import { useAction } from "@/hooks/use-action";
import { downloadCsv } from "@/lib/csv-export";
import { formatDay } from "@/lib/dates";
import { rupees } from "@/lib/money";
import { count } from "@/lib/wording";
import { importProperties } from "../api/properties";
import { headings } from "../import/columns";
import { readProperties, type ImportPreview } from "../import/read-properties";

const columns: Column<ImportPreview["ready"][number]>[] = [
  {
    header: "Name",
    cell: ({ property }) => (
      <span className="font-medium">{property.name}</span>
    ),
  },
  { header: "Row", cell: ({ row }) => row },
  {
    header: "Type",
    cell: ({ property }) => propertyTypes[property.property_type],
  },
  { header: "City", cell: ({ property }) => property.city },
  {
    header: "Purchased",
    cell: ({ property }) =>
      property.purchased_on && formatDay(property.purchased_on),
  },
  {
    header: "Price",
    end: true,
    cell: ({ property }) =>
      property.purchase_price !== null && rupees(property.purchase_price),
  },
  {
    header: "Value",
    end: true,
    cell: ({ property }) =>
      property.current_value !== null && rupees(property.current_value),
  },
];

function Preview({
  preview: { ready, problems, ignoredHeadings },
  onDone,
}: {
  preview: ImportPreview;
  onDone: () => void;
}) {
  const total = count(ready.length, "property", "properties");
  const save = useAction(
    () => importProperties(ready.map(({ property }) => property)),
    `Imported ${total}`,
  );
  return (
    <>
      {ignoredHeadings.length > 0 && (
        <Notice>
          These columns are not imported: {ignoredHeadings.join(", ")}.
        </Notice>
      )}
      {problems.length > 0 && (
        <Notice kind="error">
          <p className="font-semibold">
            {count(problems.length, "row")} will be left out
          </p>
          <ul className="mt-2 space-y-1">
            {problems.map(({ row, message }) => (
              <li key={row}>
                Row {row}: {message}
              </li>
            ))}
          </ul>
        </Notice>
      )}
      {ready.length > 0 && (
        <>
          <Table
            label="Preview"
            columns={columns}
            rows={ready}
            rowKey={({ row }) => row}
          />
          <Button
            disabled={save.isPending}
            onClick={() => {
              save.mutate(undefined, { onSuccess: onDone });
            }}
          >
            Import {total}
          </Button>
        </>
      )}
    </>
  );
}

export function CsvImport({
  existing,
  onDone,
}: {
  existing: Property[];
  onDone: () => void;
}) {
  const read = useMutation({
    mutationFn: async (file: File) =>
      readProperties(new Uint8Array(await file.arrayBuffer()), existing),
  });
  return (
    <Panel
      title="Import from a spreadsheet"
      action={
        <Button
          variant="secondary"
          icon={Download}
          onClick={() => {
            downloadCsv("properties-template.csv", [
              Object.values(headings).map(([heading]) => heading),
            ]);
          }}
        >
          Template
        </Button>
      }
    >
      <p className="text-sm text-muted">
        Save the sheet as CSV. It needs Name and City columns; dates are read
        day-first. Nothing is saved until you confirm.
      </p>
      <label className="block space-y-1.5 text-sm font-medium">
        <span className="block">CSV file</span>
        <input
          type="file"
          accept=".csv,.tsv,.txt"
          className="control"
          // Clearing lets a corrected file of the same name be chosen again.
          onClick={(event) => {
            event.currentTarget.value = "";
          }}
          onChange={(event) => {
            const file = event.target.files?.[0];
            if (file) read.mutate(file);
          }}
        />
      </label>
      {read.error && <Notice kind="error">{read.error.message}</Notice>}
      {read.data && <Preview preview={read.data} onDone={onDone} />}
    </Panel>
  );
}
