import { useRole } from "@/api/profile";
import { useRulesByLandlord } from "@/api/rules";
import type { Tenancy } from "@/api/tenancies";
import { Loaded } from "@/components/ui/loaded";
import { Stat, StatRow } from "@/components/ui/stat";
import { today } from "@/lib/dates";
import { tdsPercent } from "@/lib/letting-rules";
import { rupees } from "@/lib/money";
import { useTenancyAccount } from "../api/account";
import { DuesPanel } from "./dues-panel";
import { AdjustmentsPanel, DepositPanel } from "./entry-panels";
import { InvitePanel } from "./invite-panel";
import { PaymentsPanel } from "./payments-panel";
import { RemindersPanel, TenantReminder } from "./reminders";
import { TermsPanel } from "./terms-panel";

export function TenancyDetails({ tenancy }: { tenancy: Tenancy }) {
  const editable = useRole() !== "tenant";
  return (
    <>
      <StatRow>
        <Stat label="Monthly rent" value={rupees(tenancy.monthly_rent)} />
        {tenancy.credit > 0 ? (
          <Stat
            label="In credit"
            value={rupees(tenancy.credit)}
            note="Paid beyond what is due"
          />
        ) : (
          <Stat
            label="Arrears"
            value={rupees(tenancy.arrears)}
            alarming={tenancy.arrears > 0}
          />
        )}
        <Stat
          label="Paid so far"
          value={rupees(tenancy.total_paid)}
          note={`Of ${rupees(tenancy.total_charged)} charged`}
        />
        <Stat label="Deposit held" value={rupees(tenancy.deposit_held)} />
      </StatRow>
      <Loaded
        queries={{
          account: useTenancyAccount(tenancy.id),
          rulesOf: useRulesByLandlord(),
        }}
      >
        {({ account, rulesOf }) => {
          const rule = rulesOf(tenancy.landlord_id, today());
          const tds = tdsPercent(tenancy, rule);
          const books = { tenancy, account, editable };
          return (
            <>
              {!editable && <TenantReminder account={account} />}
              <div className="grid grid-cols-1 items-start gap-4 md:grid-cols-2 xl:grid-cols-3">
                <div className="space-y-4">
                  <DuesPanel
                    tenancy={tenancy}
                    dues={account.dues}
                    tdsPercent={tds}
                  />
                  <AdjustmentsPanel {...books} />
                </div>
                <div className="space-y-4">
                  <PaymentsPanel
                    tenancy={tenancy}
                    receipts={account.receipts}
                    tdsPercent={tds}
                    editable={editable}
                  />
                  <DepositPanel {...books} />
                </div>
                <div className="space-y-4">
                  <TermsPanel
                    tenancy={tenancy}
                    terms={account.terms}
                    rule={rule}
                    editable={editable}
                  />
                  {editable && <InvitePanel tenancy={tenancy} />}
                  {editable && (
                    <RemindersPanel tenancy={tenancy} account={account} />
                  )}
                </div>
              </div>
            </>
          );
        }}
      </Loaded>
    </>
  );
}
