import { useMutation } from "@tanstack/react-query";
import { useRulesByLandlord } from "@/api/rules";
import { useTenancies } from "@/api/tenancies";
import { RowProblems } from "@/components/row-problems";
import { FilePicker } from "@/components/ui/file-picker";
import { Loaded } from "@/components/ui/loaded";
import { Notice } from "@/components/ui/notice";
import { Panel } from "@/components/ui/panel";
import { today } from "@/lib/dates";
import { tdsPercent } from "@/lib/letting-rules";
import { count } from "@/lib/wording";
import { useReceiptsSince } from "../api/bank";
import { readStatement, type Statement } from "../read-statement";
import { CreditReview } from "./credit-review";

function Review({
  statement: { credits, debits, problems },
}: {
  statement: Statement;
}) {
  const firstDay = credits.reduce(
    (first, { day }) => (day < first ? day : first),
    today(),
  );
  return (
    <>
      <p className="text-sm text-muted">
        {count(credits.length, "credit")} to look through.{" "}
        {count(debits, "debit is", "debits are")} not imported.
      </p>
      <RowProblems problems={problems} />
      <Loaded
        queries={{
          tenancies: useTenancies(),
          rulesOf: useRulesByLandlord(),
          receipts: useReceiptsSince(firstDay),
        }}
      >
        {({ tenancies, rulesOf, receipts }) => (
          <CreditReview
            credits={credits}
            receipts={receipts}
            payers={tenancies
              .filter(
                ({ ends_on, arrears }) => ends_on >= firstDay || arrears > 0,
              )
              .toSorted((a, b) => a.tenant_name.localeCompare(b.tenant_name))
              .map((tenancy) => ({
                ...tenancy,
                tdsPercent: tdsPercent(
                  tenancy,
                  rulesOf(tenancy.landlord_id, today()),
                ),
              }))}
          />
        )}
      </Loaded>
    </>
  );
}

export function BankImport() {
  const read = useMutation({
    mutationFn: async (file: File) =>
      readStatement(new Uint8Array(await file.arrayBuffer())),
  });
  return (
    <>
      <Panel
        title="Your bank's export"
        description="Excel or CSV, as downloaded. It is read on this device, and only the lines that you confirm are saved."
        className="max-w-3xl"
      >
        <FilePicker
          label="Statement file"
          accept=".csv,.tsv,.txt,.xls,.xlsx"
          onPick={read.mutate}
        />
        {read.error && <Notice kind="error">{read.error.message}</Notice>}
      </Panel>
      {read.data && <Review key={read.submittedAt} statement={read.data} />}
    </>
  );
}
