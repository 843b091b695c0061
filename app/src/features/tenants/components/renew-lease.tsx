import { RefreshCw } from "lucide-react";
import { useNavigate } from "react-router";
import * as z from "zod";
import { leasePath, type Lease } from "@/api/leases";
import { DateField, TextField } from "@/components/form/fields";
import { Form } from "@/components/form/form";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { addDays, formatDay } from "@/lib/dates";
import * as field from "@/lib/fields";
import { renewLease } from "../api/leases";
import { usualEnd } from "../usual-term";

export function RenewLease({ lease }: { lease: Lease }) {
  const navigate = useNavigate();
  const startsOn = addDays(lease.ends_on, 1);
  const schema = z.object({
    rent: field.positiveAmount,
    endsOn: field.day.refine(
      (day) => day >= startsOn,
      "The new term cannot end before it starts.",
    ),
  });
  return (
    <Dialog
      title="Renew lease"
      description={`The new term starts on ${formatDay(startsOn)}. The deposit and the tenant's login carry over.`}
      trigger={
        <Button variant="secondary" icon={RefreshCw}>
          Renew
        </Button>
      }
    >
      {(close) => (
        <Form
          schema={schema}
          defaults={{
            rent: String(lease.monthly_rent),
            endsOn: usualEnd(startsOn),
          }}
          submitLabel="Renew lease"
          done="Lease renewed"
          onDone={close}
          onSubmit={async ({ rent, endsOn }) => {
            await navigate(leasePath(await renewLease(lease.id, endsOn, rent)));
          }}
        >
          <TextField name="rent" label="New monthly rent" />
          <DateField name="endsOn" label="New end date" />
        </Form>
      )}
    </Dialog>
  );
}
