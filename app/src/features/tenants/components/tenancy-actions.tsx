import { DoorOpen, IndianRupee, Pencil, RefreshCw } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import * as z from "zod";
import { editRecord } from "@/api/records";
import type { Tenancy } from "@/api/tenancies";
import { DateField, TextField } from "@/components/form/fields";
import { Form } from "@/components/form/form";
import { FormDialog } from "@/components/form/form-dialog";
import { Button, IconButton } from "@/components/ui/button";
import { ConfirmDelete } from "@/components/ui/confirm-delete";
import { Dialog } from "@/components/ui/dialog";
import { keysOf } from "@/config/labels";
import { addDays, formatDay, formatPeriod } from "@/lib/dates";
import * as field from "@/lib/fields";
import {
  changeRent,
  deleteTerms,
  endTenancy,
  renewLease,
} from "../api/tenancies";
import { usualEnd } from "../usual-term";
import { TenantFields, tenantSchema } from "./lease-form";

type Props = { tenancy: Tenancy };

function dayWithin({ starts_on, ends_on }: Tenancy) {
  return field.day.refine(
    (day) => day >= starts_on && day <= ends_on,
    `Choose a day in ${formatPeriod(starts_on, ends_on)}.`,
  );
}

function RenewalForm({ tenancy, onDone }: Props & { onDone: () => void }) {
  // As it was on opening, so that a retry does not renew the renewal.
  const [{ ends_on, lease_ids, monthly_rent }] = useState(tenancy);
  const startsOn = addDays(ends_on, 1);
  const schema = z.object({
    rent: field.positiveAmount,
    endsOn: field.day.refine(
      (day) => day >= startsOn,
      "The new term cannot end before it starts.",
    ),
  });
  return (
    <Form
      schema={schema}
      defaults={{ rent: String(monthly_rent), endsOn: usualEnd(startsOn) }}
      submitLabel="Renew lease"
      done="Lease renewed"
      onDone={onDone}
      onSubmit={({ rent, endsOn }) =>
        renewLease(lease_ids.at(-1) ?? "", endsOn, rent)
      }
    >
      <TextField
        name="rent"
        label="New monthly rent"
        hint={`From ${formatDay(startsOn)}.`}
      />
      <DateField name="endsOn" label="New end date" />
    </Form>
  );
}

export function TenancyActions({ tenancy }: Props) {
  const navigate = useNavigate();
  return (
    <>
      <Dialog
        title="Renew lease"
        description="Arrears or credit, the deposit and the tenant's login carry over."
        trigger={
          <Button variant="secondary" icon={RefreshCw}>
            Renew
          </Button>
        }
      >
        {(close) => <RenewalForm tenancy={tenancy} onDone={close} />}
      </Dialog>
      <FormDialog
        title="Change the rent"
        description="Rent before the date stays as it was. A month that the date splits is charged by the day."
        trigger={
          <Button variant="secondary" icon={IndianRupee}>
            Change rent
          </Button>
        }
        schema={z.object({
          new_rent: field.positiveAmount,
          from_date: dayWithin(tenancy),
        })}
        defaults={{ new_rent: "", from_date: "" }}
        submitLabel="Save rent"
        done="Rent changed"
        onSubmit={(change) => changeRent(tenancy.id, change)}
      >
        <TextField name="new_rent" label="New monthly rent" />
        <DateField
          name="from_date"
          label="Applies from"
          hint="Until the next change or renewal."
        />
      </FormDialog>
      <FormDialog
        title="End the lease early"
        description="Billing stops after this day, and any later renewal is cancelled. Settle the deposit afterwards."
        trigger={
          <Button variant="secondary" icon={DoorOpen}>
            End early
          </Button>
        }
        schema={z.object({ last_day: dayWithin(tenancy) })}
        defaults={{ last_day: "" }}
        submitLabel="End lease"
        done="Lease ended"
        onSubmit={({ last_day }) => endTenancy(tenancy.id, last_day)}
      >
        <DateField name="last_day" label="Last day" />
      </FormDialog>
      <div className="flex">
        <FormDialog
          title="Edit the tenant"
          description="Receipts already issued keep the name that they have."
          trigger={<IconButton label="Edit the tenant" icon={Pencil} />}
          schema={tenantSchema}
          defaults={field.textsOf(keysOf(tenantSchema.shape), tenancy)}
          record={tenancy}
          submitLabel="Save tenant"
          done="Tenant saved"
          onSubmit={(tenant, attempt) =>
            editRecord("leases", tenancy.lease_id, tenant, attempt)
          }
        >
          <TenantFields />
        </FormDialog>
        <ConfirmDelete
          name="this lease"
          consequence="This is for a lease entered by mistake: all its terms and payments leave the books, and its receipts are cancelled. Otherwise, end it early."
          onConfirm={() =>
            deleteTerms(tenancy.lease_ids).then(() =>
              navigate("/tenant-management"),
            )
          }
        />
      </div>
    </>
  );
}
