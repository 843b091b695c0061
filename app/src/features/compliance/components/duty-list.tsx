import { useState } from "react";
import type { Duty } from "@/api/duties";
import { propertyOptions, type Property } from "@/api/properties";
import { deleteRecord } from "@/api/records";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { ConfirmDelete } from "@/components/ui/confirm-delete";
import { Deadline } from "@/components/ui/deadline";
import { Choice, FilterBar, Segments } from "@/components/ui/filters";
import { Titled } from "@/components/ui/rows";
import { Table, type Column } from "@/components/ui/table";
import { useAction } from "@/hooks/use-action";
import { formatDay } from "@/lib/dates";
import { toggleDuty } from "../api/compliance";
import { AddDuty, EditDuty } from "./duty-form";

function Actions({ duty }: { duty: Duty }) {
  const toggle = useAction(toggleDuty);
  return (
    <div className="inline-flex items-center gap-1">
      <Button
        variant="secondary"
        size="small"
        disabled={toggle.isPending}
        onClick={() => {
          toggle.mutate(duty);
        }}
      >
        {duty.completed_on ? "Reopen" : "Mark done"}
      </Button>
      <EditDuty duty={duty} />
      <ConfirmDelete
        name={duty.title}
        onConfirm={() => deleteRecord("duties", duty.id)}
      />
    </div>
  );
}

const columns: Column<Duty>[] = [
  {
    header: "Duty",
    cell: (duty) => <Titled title={duty.title} detail={duty.properties.name} />,
  },
  {
    header: "Repeats",
    cell: (duty) => (duty.repeats_yearly ? "Yearly" : "No"),
  },
  {
    header: "Due",
    cell: (duty) =>
      duty.completed_on ? (
        <Badge tone="good">Done {formatDay(duty.completed_on)}</Badge>
      ) : (
        <Deadline day={duty.due_on} passed="Was due" />
      ),
  },
  { header: "Actions", end: true, cell: (duty) => <Actions duty={duty} /> },
];

const views = { pending: "To do", done: "Done" };

export function DutyList({
  duties,
  properties,
}: {
  duties: Duty[];
  properties: Property[];
}) {
  const [view, setView] = useState<keyof typeof views>("pending");
  const [propertyId, setPropertyId] = useState("");
  const options = propertyOptions(properties);
  const shown = duties.filter(
    (duty) =>
      Boolean(duty.completed_on) === (view === "done") &&
      (!propertyId || duty.property_id === propertyId),
  );
  return (
    <>
      <FilterBar>
        <Choice<string>
          label="Show property"
          options={{ "": "All properties", ...options }}
          value={propertyId}
          onChange={setPropertyId}
        />
        <Segments
          label="Show"
          options={views}
          value={view}
          onChange={setView}
        />
        <AddDuty properties={options} />
      </FilterBar>
      <Table
        label="Duties"
        columns={columns}
        rows={view === "done" ? shown.toReversed() : shown}
        rowKey={(duty) => duty.id}
        empty="No duties here"
      />
    </>
  );
}
