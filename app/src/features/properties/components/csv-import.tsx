import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { Link } from "react-router";
import type { Property } from "@/api/properties";
import { RowProblems } from "@/components/row-problems";
import { Button } from "@/components/ui/button";
import { FilePicker } from "@/components/ui/file-picker";
import { Notice } from "@/components/ui/notice";
import { Panel } from "@/components/ui/panel";
import { Table, type Column } from "@/components/ui/table";
import { propertyTypes } from "@/config/labels";
import { useAction } from "@/hooks/use-action";
import { newId } from "@/lib/attempt";
import { downloadCsv } from "@/lib/csv-export";
import type { Tables } from "@/lib/database.types";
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

type Plan = Tables<"plans">;

/** How many more properties the plan has room for, and how to say so. */
function roomIn(
  plan: Plan | undefined,
  held: number,
): { room: number; text: string } | null {
  if (typeof plan?.property_limit !== "number") return null;
  const room = Math.max(0, plan.property_limit - held);
  return {
    room,
    text: `The ${plan.name} plan holds up to ${String(plan.property_limit)} properties, and has room for ${String(room)} more.`,
  };
}

function Preview({
  preview: { ready, problems, ignoredHeadings, ids },
  limit,
  onDone,
}: {
  preview: ImportPreview & { ids: string[] };
  limit: ReturnType<typeof roomIn>;
  onDone: () => void;
}) {
  const total = count(ready.length, "property", "properties");
  const save = useAction(
    () =>
      importProperties(
        ready.map(({ property }, index) => ({
          ...property,
          id: ids[index] ?? newId(),
        })),
      ),
    `Imported ${total}`,
  );
  // After a lost reply, the rows that fill the plan may be these very ones.
  const tooMany =
    limit !== null &&
    ready.length > limit.room &&
    !save.isError &&
    !save.isPending;
  return (
    <>
      {tooMany && (
        <Notice kind="error">
          This file has {total}. Shorten it, or{" "}
          <Link to="/billing" className="link underline">
            choose a larger plan
          </Link>
          .
        </Notice>
      )}
      {ignoredHeadings.length > 0 && (
        <Notice>
          These columns are not imported: {ignoredHeadings.join(", ")}.
        </Notice>
      )}
      <RowProblems problems={problems} />
      {ready.length > 0 && (
        <>
          <Table
            label="Preview"
            columns={columns}
            rows={ready}
            rowKey={({ row }) => row}
          />
          <Button
            disabled={save.isPending || tooMany}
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
  plan,
  onDone,
}: {
  existing: Property[];
  plan?: Plan;
  onDone: () => void;
}) {
  const limit = roomIn(plan, existing.length);
  const read = useMutation({
    mutationFn: async (file: File) => {
      const preview = readProperties(
        new Uint8Array(await file.arrayBuffer()),
        existing,
      );
      return { ...preview, ids: preview.ready.map(newId) };
    },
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
        day-first. Nothing is saved until you confirm. {limit?.text}
      </p>
      <FilePicker
        label="CSV file"
        accept=".csv,.tsv,.txt"
        onPick={read.mutate}
      />
      {read.error && <Notice kind="error">{read.error.message}</Notice>}
      {read.data && (
        <Preview preview={read.data} limit={limit} onDone={onDone} />
      )}
    </Panel>
  );
}
