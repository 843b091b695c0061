/** The two lists that the owner adds entries to: the deposit, and charges other than rent. */
import { Plus } from "lucide-react";
import * as z from "zod";
import { createRecord } from "@/api/records";
import type { Tenancy } from "@/api/tenancies";
import { DateField, SelectField, TextField } from "@/components/form/fields";
import { FormDialog } from "@/components/form/form-dialog";
import { Reversal } from "@/components/reversal";
import { Button } from "@/components/ui/button";
import { Panel } from "@/components/ui/panel";
import { RecentRows, Row } from "@/components/ui/rows";
import { depositKinds } from "@/config/labels";
import type { Attempt } from "@/lib/attempt";
import { formatDay, today } from "@/lib/dates";
import * as field from "@/lib/fields";
import { rupees } from "@/lib/money";
import { reverseEntry, type Account } from "../api/account";
import { describeDeposit, describeEntry } from "../entry-wording";

type NewEntry<Kind> = {
  kind: Kind;
  amount: number;
  entered_on: string;
  note: string | null;
};

function AddEntry<Kind extends string>({
  title,
  kinds,
  needsReason,
  save,
}: {
  title: string;
  kinds: Record<Kind, string>;
  needsReason: (kind: Kind) => boolean;
  save: (entry: NewEntry<Kind>, attempt: Attempt) => Promise<unknown>;
}) {
  const fields: z.ZodType<
    NewEntry<Kind>,
    Record<keyof NewEntry<Kind>, string>
  > = z.object({
    kind: field.oneOf(kinds),
    amount: field.positiveAmount,
    entered_on: field.pastDay,
    note: field.optional(field.text(200)),
  });
  return (
    <FormDialog
      title={title}
      description="The tenant sees it, with its reason."
      trigger={
        <Button variant="secondary" size="small" icon={Plus}>
          {title}
        </Button>
      }
      schema={fields.refine(({ kind, note }) => note ?? !needsReason(kind), {
        path: ["note"],
        message: "Say why.",
      })}
      defaults={{ kind: "", amount: "", entered_on: today(), note: "" }}
      submitLabel="Save entry"
      done="Entry saved"
      onSubmit={save}
    >
      <SelectField
        name="kind"
        label="What happened"
        blank="Choose one"
        options={kinds}
        wide
      />
      <TextField name="amount" label="Amount" />
      <DateField name="entered_on" label="Date" />
      <TextField name="note" label="Reason" wide />
    </FormDialog>
  );
}

type Listed = {
  id: string;
  entered_on: string;
  amount: number;
  reverses: string | null;
};

function Entries<Entry extends Listed>({
  entries,
  empty,
  describe,
  reversible,
}: {
  entries: Entry[];
  empty: string;
  describe: (entry: Entry) => string;
  reversible: (entry: Entry) => boolean;
}) {
  const reversed = new Set(entries.map(({ reverses }) => reverses));
  return (
    <RecentRows empty={empty}>
      {entries.toReversed().map((entry) => (
        <Row
          key={entry.id}
          title={rupees(entry.amount)}
          detail={`${formatDay(entry.entered_on)} · ${describe(entry)}`}
        >
          {reversible(entry) && !entry.reverses && !reversed.has(entry.id) && (
            <Reversal
              name={`the entry of ${rupees(entry.amount)}`}
              reverse={(reason) => reverseEntry(entry.id, reason)}
            />
          )}
        </Row>
      ))}
    </RecentRows>
  );
}

type Props = { tenancy: Tenancy; account: Account; editable: boolean };

export function DepositPanel({ tenancy, account, editable }: Props) {
  return (
    <Panel
      title="Deposit"
      action={
        editable && (
          <AddEntry
            title="Deposit entry"
            kinds={depositKinds}
            needsReason={(kind) => kind === "kept"}
            save={(entry, attempt) =>
              createRecord(
                "deposit_entries",
                { ...entry, tenancy_id: tenancy.id },
                attempt,
              )
            }
          />
        )
      }
    >
      <Entries
        entries={account.deposit}
        empty="No deposit was taken."
        describe={describeDeposit}
        reversible={() => editable}
      />
    </Panel>
  );
}

const chargeKinds = {
  fee: "A charge, such as a late fee or a bill",
  waiver: "Some of what is owed is waived",
  refund: "An overpayment is paid back",
};

export function AdjustmentsPanel({ tenancy, account, editable }: Props) {
  return (
    <Panel
      title="Adjustments"
      action={
        editable && (
          <AddEntry
            title="Adjustment"
            kinds={chargeKinds}
            needsReason={() => true}
            save={({ amount, ...entry }, attempt) =>
              createRecord(
                "tenancy_charges",
                {
                  ...entry,
                  amount: entry.kind === "waiver" ? -amount : amount,
                  tenancy_id: tenancy.id,
                },
                attempt,
              )
            }
          />
        )
      }
    >
      <Entries
        entries={account.entries.filter(
          ({ kind }) => kind === "correction" || kind in chargeKinds,
        )}
        empty="No other charges or corrections."
        describe={describeEntry}
        reversible={({ kind }) => editable && kind in chargeKinds}
      />
    </Panel>
  );
}
