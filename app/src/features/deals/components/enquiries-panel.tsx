import { useState } from "react";
import type { Deal } from "@/api/deals";
import { useProperties, type Property } from "@/api/properties";
import { createRecord } from "@/api/records";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Segments } from "@/components/ui/filters";
import { Loaded } from "@/components/ui/loaded";
import { Panel } from "@/components/ui/panel";
import { Rows, Titled } from "@/components/ui/rows";
import { useAction } from "@/hooks/use-action";
import { dayInIndia, relativeDay } from "@/lib/dates";
import { joinParts } from "@/lib/wording";
import { setHandled, useEnquiries, type Enquiry } from "../api/enquiries";
import { DealForm } from "./deal-form";

function draftDeal(enquiry: Enquiry, property?: Property): Partial<Deal> {
  const forSale = property?.listed_for === "sale";
  return {
    title: property?.name,
    kind: forSale ? "sale" : "letting",
    value: forSale ? (property.asking_price ?? undefined) : undefined,
    property_id: enquiry.property_id,
    client_name: enquiry.name,
    client_phone: enquiry.phone,
    notes: `${enquiry.email}\n${enquiry.message}`,
  };
}

function EnquiryItem({
  enquiry,
  property,
}: {
  enquiry: Enquiry;
  property?: Property;
}) {
  const dismiss = useAction((handled: boolean) =>
    setHandled(enquiry.id, handled),
  );
  return (
    <li className="flex flex-wrap items-center justify-between gap-3 py-4 first:pt-0 last:pb-0">
      <div className="min-w-0 flex-1 basis-72 space-y-1.5">
        <Titled
          title={enquiry.name}
          detail={joinParts([
            property?.name,
            enquiry.email,
            enquiry.phone,
            relativeDay(dayInIndia(enquiry.created_at)),
          ])}
        />
        <p className="text-sm">{enquiry.message}</p>
      </div>
      <div className="flex gap-2">
        <Button
          variant="ghost"
          size="small"
          onClick={() => {
            dismiss.mutate(!enquiry.handled);
          }}
        >
          {enquiry.handled ? "Mark as new" : "Mark handled"}
        </Button>
        <Dialog
          title="Start a deal"
          trigger={
            <Button variant="secondary" size="small">
              Start a deal
            </Button>
          }
        >
          {(close) => (
            <DealForm
              deal={draftDeal(enquiry, property)}
              save={async (deal, attempt) => {
                await createRecord("deals", deal, attempt);
                close();
                dismiss.mutate(true);
              }}
            />
          )}
        </Dialog>
      </div>
    </li>
  );
}

const views = { new: "New", handled: "Handled" };

export function EnquiriesPanel() {
  const [view, setView] = useState<keyof typeof views>("new");
  return (
    <Panel
      title={`${views[view]} enquiries`}
      action={
        <Segments
          label="Show enquiries"
          options={views}
          value={view}
          onChange={setView}
        />
      }
      description="From visitors to your public listings."
    >
      <Loaded
        queries={{
          enquiries: useEnquiries(view === "handled"),
          properties: useProperties(),
        }}
      >
        {({ enquiries, properties }) => (
          <Rows empty={`No ${view} enquiries.`}>
            {enquiries.map((enquiry) => (
              <EnquiryItem
                key={enquiry.id}
                enquiry={enquiry}
                property={properties.find(
                  ({ id }) => id === enquiry.property_id,
                )}
              />
            ))}
          </Rows>
        )}
      </Loaded>
    </Panel>
  );
}
