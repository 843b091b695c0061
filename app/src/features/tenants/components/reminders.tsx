import { updateRecord } from "@/api/records";
import type { Tenancy } from "@/api/tenancies";
import { Button, ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Panel } from "@/components/ui/panel";
import { Row, Rows } from "@/components/ui/rows";
import { useAction } from "@/hooks/use-action";
import { formatDay } from "@/lib/dates";
import { rupees, sumOf } from "@/lib/money";
import { parsePhone } from "@/lib/phone";
import { joinParts } from "@/lib/wording";
import type { Account } from "../api/account";

type Props = { tenancy: Tenancy; account: Account };

function wording({ stage, due_on }: Account["reminders"][number]): string {
  const day = formatDay(due_on);
  return {
    coming: `Rent falls due on ${day}.`,
    due: `Rent fell due on ${day}.`,
    overdue: `The rent due on ${day} is overdue.`,
  }[stage];
}

/** The latest reminder with today's amount, for as long as there is something to pay. */
function standingReminder({
  reminders: [latest],
  dues,
}: Account): string | null {
  const left = sumOf(
    dues.filter(({ due_on }) => latest && due_on <= latest.due_on),
    (due) => due.outstanding,
  );
  return latest && left > 0
    ? `${wording(latest)} ${rupees(left)} is left to pay.`
    : null;
}

export function TenantReminder({ account }: { account: Account }) {
  const text = standingReminder(account);
  return text && <Notice>Reminder: {text}</Notice>;
}

export function RemindersPanel({ tenancy, account }: Props) {
  const { id, sends_reminders, landlord_upi_id } = tenancy;
  const toggle = useAction(() =>
    updateRecord("tenancies", id, { sends_reminders: !sends_reminders }),
  );
  const text = standingReminder(account);
  const phone = parsePhone(tenancy.tenant_phone ?? "");
  const message = joinParts(
    [
      `${tenancy.property_name}:`,
      text,
      landlord_upi_id && `UPI: ${landlord_upi_id}`,
    ],
    " ",
  );
  return (
    <Panel
      title="Reminders"
      description={
        sends_reminders
          ? "Shown in the tenant's account three days ahead, on the day, and after a week."
          : "Turned off for this lease."
      }
      action={
        <Button
          variant="secondary"
          size="small"
          disabled={toggle.isPending}
          onClick={() => {
            toggle.mutate();
          }}
        >
          {sends_reminders ? "Turn off" : "Turn on"}
        </Button>
      }
    >
      <Rows empty="None sent yet.">
        {account.reminders.map((reminder) => (
          <Row
            key={reminder.due_on + reminder.stage}
            title={wording(reminder)}
            detail={`Sent on ${formatDay(reminder.sent_on)}`}
          >
            {rupees(reminder.amount)}
          </Row>
        ))}
      </Rows>
      {text && phone && (
        <ButtonLink
          to={`https://wa.me/${phone.slice(1)}?text=${encodeURIComponent(message)}`}
          target="_blank"
          rel="noreferrer"
          variant="secondary"
          size="small"
        >
          Forward on WhatsApp
        </ButtonLink>
      )}
    </Panel>
  );
}
