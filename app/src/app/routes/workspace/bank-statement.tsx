import { Page } from "@/components/layouts/page";
import { BankImport } from "@/features/bank/components/bank-import";

export default function BankStatement() {
  return (
    <Page
      title="Bank statement"
      description="Match the money that came in to the rent that is due. No line is counted twice."
      back={{ to: "/tenant-management", label: "Tenants" }}
    >
      <BankImport />
    </Page>
  );
}
