import { Link } from "react-router";
import type { PropertyTotals } from "@/api/cash-flow";
import { Facts } from "@/components/ui/facts";
import { Panel } from "@/components/ui/panel";
import type { RuleValues } from "@/lib/letting-rules";
import { rupees } from "@/lib/money";
import { estimateTax } from "../performance";

/** The steps of the estimate, each with its amount. */
export function taxSteps(
  totals: PropertyTotals[],
  rule: RuleValues,
): Record<string, string> {
  const estimate = estimateTax(totals, rule);
  return {
    "Rent received": rupees(estimate.rent),
    "Municipal tax": rupees(-estimate.municipalTax),
    [`${String(rule("standard_deduction_percent"))}% deduction`]: rupees(
      -estimate.deduction,
    ),
    "Loan interest": rupees(-estimate.interest),
    "Taxable income": rupees(estimate.income),
    [`Tax at ${String(rule("income_tax_percent"))}%`]: rupees(estimate.tax),
    "Deducted by tenants": rupees(-estimate.deducted),
    [estimate.balance < 0 ? "Refund due" : "Left to pay"]: rupees(
      Math.abs(estimate.balance),
    ),
  };
}

export function TaxEstimate({
  totals,
  rule,
}: {
  totals: PropertyTotals[];
  rule: RuleValues;
}) {
  return (
    <Panel title="Tax estimate">
      <Facts facts={taxSteps(totals, rule)} />
      <p className="text-xs text-muted">
        An estimate, not advice.{" "}
        <Link to="/legal-compliance" className="link underline">
          Edit the rates
        </Link>
      </p>
    </Panel>
  );
}
