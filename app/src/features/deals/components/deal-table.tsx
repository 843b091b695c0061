import { Pencil } from "lucide-react";
import { useState } from "react";
import type { Deal } from "@/api/deals";
import { deleteRecord, editRecord } from "@/api/records";
import { Badge, type Tone } from "@/components/ui/badge";
import { IconButton } from "@/components/ui/button";
import { ConfirmDelete } from "@/components/ui/confirm-delete";
import { Dialog } from "@/components/ui/dialog";
import { SearchBox } from "@/components/ui/filters";
import { Titled } from "@/components/ui/rows";
import { Table, type Column } from "@/components/ui/table";
import { dealKinds, dealStages } from "@/config/labels";
import { formatDay } from "@/lib/dates";
import { rupees } from "@/lib/money";
import { joinParts, matches } from "@/lib/wording";
import { DealForm } from "./deal-form";

const tones: Partial<Record<Deal["stage"], Tone>> = {
  won: "good",
  lost: "neutral",
};

function Actions({ deal }: { deal: Deal }) {
  return (
    <div>
      <Dialog
        title="Edit deal"
        trigger={<IconButton label={`Edit ${deal.title}`} icon={Pencil} />}
      >
        {(close) => (
          <DealForm
            deal={deal}
            save={(changes, attempt) =>
              editRecord("deals", deal.id, changes, attempt).then(close)
            }
          />
        )}
      </Dialog>
      <ConfirmDelete
        name={deal.title}
        onConfirm={() => deleteRecord("deals", deal.id)}
      />
    </div>
  );
}

const columns: Column<Deal>[] = [
  {
    header: "Deal",
    cell: (deal) => (
      <Titled
        title={deal.title}
        detail={joinParts([deal.client_name, deal.client_phone])}
      />
    ),
  },
  { header: "Kind", cell: (deal) => dealKinds[deal.kind] },
  {
    header: "Stage",
    cell: (deal) => (
      <Badge tone={tones[deal.stage] ?? "info"}>{dealStages[deal.stage]}</Badge>
    ),
  },
  {
    header: "Closing",
    cell: (deal) => deal.expected_on && formatDay(deal.expected_on),
  },
  { header: "Value", end: true, cell: (deal) => rupees(deal.value) },
  { header: "Actions", end: true, cell: (deal) => <Actions deal={deal} /> },
];

export function DealTable({ deals }: { deals: Deal[] }) {
  const [search, setSearch] = useState("");
  const shown = deals.filter((deal) =>
    matches(search, [deal.title, deal.client_name, dealStages[deal.stage]]),
  );
  return (
    <>
      <SearchBox label="Search deals" value={search} onChange={setSearch} />
      <Table
        label="Deals"
        columns={columns}
        rows={shown}
        rowKey={(deal) => deal.id}
        empty="No deals match"
      />
    </>
  );
}
