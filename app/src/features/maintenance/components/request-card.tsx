import * as z from "zod";
import { useRole } from "@/api/profile";
import { editRecord } from "@/api/records";
import type { MaintenanceRequest } from "@/api/requests";
import { SelectField, TextField } from "@/components/form/fields";
import { Form } from "@/components/form/form";
import { Badge, type Tone } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { ConfirmDelete } from "@/components/ui/confirm-delete";
import { Dialog } from "@/components/ui/dialog";
import { Titled } from "@/components/ui/rows";
import { keysOf, requestPriorities, requestStatuses } from "@/config/labels";
import { dayInIndia, formatDay, relativeDay } from "@/lib/dates";
import * as field from "@/lib/fields";
import { rupees } from "@/lib/money";
import { joinParts } from "@/lib/wording";
import { deleteRequest, usePhotoLink } from "../api/requests";

const tones: Record<MaintenanceRequest["priority"], Tone> = {
  low: "neutral",
  normal: "info",
  urgent: "bad",
};

const schema = z.object({
  status: field.oneOf(requestStatuses),
  priority: field.oneOf(requestPriorities),
  cost: field.optional(field.amount),
});

function Photo({ path, alt }: { path: string; alt: string }) {
  const { data: link } = usePhotoLink(path);
  return (
    link && (
      <a href={link} target="_blank" rel="noreferrer">
        <img src={link} alt={alt} className="size-16 rounded-lg object-cover" />
      </a>
    )
  );
}

function Actions({ request }: { request: MaintenanceRequest }) {
  return (
    <div className="ml-auto flex items-center gap-1">
      <Dialog
        title={request.title}
        trigger={
          <Button variant="secondary" size="small">
            Update
          </Button>
        }
      >
        {(close) => (
          <Form
            schema={schema}
            defaults={field.textsOf(keysOf(schema.shape), request)}
            submitLabel="Save request"
            record={request}
            onSubmit={(changes, attempt) =>
              editRecord("maintenance_requests", request.id, changes, attempt)
            }
            onDone={close}
          >
            <SelectField
              name="status"
              label="Status"
              options={requestStatuses}
            />
            <SelectField
              name="priority"
              label="Priority"
              options={requestPriorities}
            />
            <TextField
              name="cost"
              label="Cost"
              hint={
                request.cost_on
                  ? `It is in the ledger on ${formatDay(request.cost_on)}.`
                  : "It enters the ledger once the request is resolved."
              }
              wide
            />
          </Form>
        )}
      </Dialog>
      <ConfirmDelete
        name={request.title}
        consequence="Its cost leaves the ledger too."
        onConfirm={() => deleteRequest(request.id)}
      />
    </div>
  );
}

export function RequestCard({
  request,
  place,
}: {
  request: MaintenanceRequest;
  place?: string;
}) {
  const editable = useRole() !== "tenant";
  return (
    <li className="card space-y-3 p-4">
      <div className="flex items-start justify-between gap-3">
        <Titled
          title={request.title}
          detail={joinParts([
            place,
            relativeDay(dayInIndia(request.created_at)),
          ])}
        />
        <Badge tone={tones[request.priority]}>
          {requestPriorities[request.priority]}
        </Badge>
      </div>
      {request.description && (
        <p className="text-sm whitespace-pre-line text-muted">
          {request.description}
        </p>
      )}
      <div className="flex flex-wrap gap-2 empty:hidden">
        {request.photo_paths.map((path, index) => (
          <Photo
            key={path}
            path={path}
            alt={`Photo ${String(index + 1)} of ${request.title}`}
          />
        ))}
      </div>
      <div className="flex items-center gap-2 border-t pt-3 text-sm font-semibold empty:hidden">
        {request.cost !== null && rupees(request.cost)}
        {editable && <Actions request={request} />}
      </div>
    </li>
  );
}
