import type { Lease } from "@/api/leases";
import { useRole } from "@/api/profile";
import { deleteRecord } from "@/api/records";
import { useRules } from "@/api/rules";
import { Badge } from "@/components/ui/badge";
import { ConfirmDelete } from "@/components/ui/confirm-delete";
import { Facts } from "@/components/ui/facts";
import { Loaded } from "@/components/ui/loaded";
import { Notice } from "@/components/ui/notice";
import { Panel } from "@/components/ui/panel";
import { Row, Rows } from "@/components/ui/rows";
import { Stat, StatRow } from "@/components/ui/stat";
import { paymentMethods } from "@/config/labels";
import { formatDay, formatPeriod, today } from "@/lib/dates";
import {
  depositCap,
  rulesOn,
  tdsPercent,
  type RuleValues,
} from "@/lib/letting-rules";
import { rupees } from "@/lib/money";
import { depositHeld } from "@/lib/portfolio";
import { useRentAccount, type Due } from "../api/payments";
import { settle } from "../settle";
import { Receipt } from "./receipt";
import { RecordPayment } from "./record-payment";

function Dues({ dues }: { dues: (Due & { outstanding: number })[] }) {
  return (
    <Panel title="Monthly dues">
      <Rows empty="No rent has fallen due yet.">
        {dues.toReversed().map((due) => (
          <Row
            key={due.due_on}
            title={rupees(due.amount)}
            detail={formatPeriod(due.due_on, due.period_ends_on)}
          >
            {due.outstanding === 0 ? (
              <Badge tone="good">Paid</Badge>
            ) : (
              <Badge tone="bad">
                {due.outstanding < due.amount
                  ? `${rupees(due.outstanding)} left`
                  : "Unpaid"}
              </Badge>
            )}
          </Row>
        ))}
      </Rows>
    </Panel>
  );
}

function Terms({ lease, rule }: { lease: Lease; rule: RuleValues }) {
  const cap = depositCap(lease, rule);
  const tds = tdsPercent(lease, rule);
  return (
    <Panel title="Terms">
      <Facts
        facts={{
          Term: formatPeriod(lease.starts_on, lease.ends_on),
          Address: lease.property_address,
          Landlord: lease.landlord_name,
          Email: lease.tenant_email,
          Phone: lease.tenant_phone,
          "Tax to deduct": tds > 0 && `${String(tds)}% (estimate)`,
          "Invite code": !lease.tenant_id && <code>{lease.invite_code}</code>,
        }}
      />
      {!lease.tenant_id && (
        <p className="text-xs text-muted">
          With this code, the tenant can see this lease and its receipts from a
          Tenant account.
        </p>
      )}
      {lease.deposit > cap && (
        <Notice>
          The deposit is above {rupees(cap)}, the cap in states that have
          adopted the Model Tenancy Act.
        </Notice>
      )}
    </Panel>
  );
}

export function LeaseDetails({ lease }: { lease: Lease }) {
  const editable = useRole() !== "tenant";
  return (
    <>
      <StatRow>
        <Stat label="Monthly rent" value={rupees(lease.monthly_rent)} />
        <Stat
          label="Arrears"
          value={rupees(lease.arrears)}
          alarming={lease.arrears > 0}
        />
        <Stat label="Paid so far" value={rupees(lease.total_paid)} />
        <Stat
          label="Deposit held"
          value={rupees(depositHeld(lease))}
          note={
            lease.deposit_refunded > 0
              ? `${rupees(lease.deposit_refunded)} refunded or carried over`
              : undefined
          }
        />
      </StatRow>
      <Loaded
        queries={{ account: useRentAccount(lease.id), rules: useRules() }}
      >
        {({ account, rules }) => {
          const { dues, payments } = settle(account.dues, account.payments);
          const rule = rulesOn(rules, today());
          return (
            <div className="grid grid-cols-1 items-start gap-4 md:grid-cols-2 xl:grid-cols-3">
              <Panel
                title="Payments"
                action={
                  editable && (
                    <RecordPayment
                      lease={lease}
                      tdsPercent={tdsPercent(lease, rule)}
                    />
                  )
                }
              >
                <Rows empty="No payments yet.">
                  {payments.toReversed().map((payment) => (
                    <Row
                      key={payment.id}
                      title={rupees(payment.amount)}
                      detail={`${formatDay(payment.paid_on)} · ${paymentMethods[payment.method]}`}
                    >
                      <Receipt lease={lease} payment={payment} rules={rules} />
                      {editable && (
                        <ConfirmDelete
                          name={`payment ${String(payment.receipt_number)}`}
                          onConfirm={() =>
                            deleteRecord("rent_payments", payment.id)
                          }
                        />
                      )}
                    </Row>
                  ))}
                </Rows>
              </Panel>
              <Dues dues={dues} />
              <Terms lease={lease} rule={rule} />
            </div>
          );
        }}
      </Loaded>
    </>
  );
}
