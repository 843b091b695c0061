import { Pencil } from "lucide-react";
import * as z from "zod";
import { useRole } from "@/api/profile";
import { deleteRecord } from "@/api/records";
import { useLandlordRules, useRules } from "@/api/rules";
import { DateField, TextField } from "@/components/form/fields";
import { Form } from "@/components/form/form";
import { IconButton } from "@/components/ui/button";
import { ConfirmDelete } from "@/components/ui/confirm-delete";
import { Dialog } from "@/components/ui/dialog";
import { Loaded } from "@/components/ui/loaded";
import { Panel } from "@/components/ui/panel";
import { Row } from "@/components/ui/rows";
import { keysOf } from "@/config/labels";
import { useUser } from "@/lib/auth";
import { formatDay, today } from "@/lib/dates";
import * as field from "@/lib/fields";
import type { Rule } from "@/lib/letting-rules";
import { rupees } from "@/lib/money";
import { count } from "@/lib/wording";
import { saveRule } from "../api/compliance";

const units = {
  rupees: { format: rupees, field: field.amount },
  percent: {
    format: (value: number) => `${String(value)}%`,
    field: field.numberBetween(0, 100),
  },
  months: {
    format: (value: number) => count(value, "month"),
    field: field.wholeNumber(0, 120),
  },
};

const meanings: Record<Rule["key"], [label: string, unit: keyof typeof units]> =
  {
    income_tax_percent: ["Your income tax rate, with cess", "percent"],
    standard_deduction_percent: ["Standard deduction on rent", "percent"],
    tds_monthly_rent: ["Tenants deduct tax above a monthly rent of", "rupees"],
    tds_individual_percent: ["Tax deducted by an individual", "percent"],
    tds_business_percent: ["Tax deducted by a business", "percent"],
    tds_non_resident_percent: [
      "Tax deducted for a non-resident landlord",
      "percent",
    ],
    receipt_pan_yearly_rent: [
      "Receipts show a PAN above a yearly rent of",
      "rupees",
    ],
    revenue_stamp_cash: ["A revenue stamp is needed for cash above", "rupees"],
    registration_months: ["A lease is registered if longer than", "months"],
    deposit_home_months: ["Deposit cap for a home", "months"],
    deposit_commercial_months: ["Deposit cap for commercial space", "months"],
  };

function RuleRow({ rule }: { rule: Rule & { landlord_name?: string } }) {
  const editable = useRole() === "holder";
  const owner_id = useUser().id;
  const [label, unitName] = meanings[rule.key];
  const unit = units[unitName];
  return (
    <Row
      title={label}
      detail={`${rule.owner_id ? (rule.landlord_name ?? "Yours") : "Default"}, from ${formatDay(rule.effective_from)}`}
    >
      {unit.format(rule.value)}
      {!editable ? null : rule.owner_id ? (
        <ConfirmDelete
          name={`your figure of ${unit.format(rule.value)}`}
          consequence="The figure before it applies again."
          onConfirm={() => deleteRecord("letting_rules", rule.id)}
        />
      ) : (
        <Dialog
          title={label}
          description="Your figure applies from its date. Earlier dates keep the earlier figure."
          trigger={<IconButton label={`Change: ${label}`} icon={Pencil} />}
        >
          {(close) => (
            <Form
              schema={z.object({
                value: unit.field,
                effective_from: field.day,
              })}
              defaults={{ value: String(rule.value), effective_from: today() }}
              submitLabel="Save figure"
              onSubmit={(values) =>
                saveRule({ ...values, key: rule.key, owner_id })
              }
              onDone={close}
            >
              <TextField name="value" label={`Figure (${unitName})`} />
              <DateField name="effective_from" label="Applies from" />
            </Form>
          )}
        </Dialog>
      )}
    </Row>
  );
}

export function RulesPanel() {
  return (
    <Panel
      title="Rates and thresholds"
      description="Receipts, duties and estimates use these. They change with the law and by state, so check them; this is not legal advice."
    >
      <Loaded queries={{ rules: useRules(), landlords: useLandlordRules() }}>
        {({ rules, landlords }) => (
          <ul className="divide-y">
            {keysOf(meanings)
              .flatMap((key) =>
                [...rules, ...landlords].filter((rule) => rule.key === key),
              )
              .map((rule) => (
                <RuleRow key={rule.id} rule={rule} />
              ))}
          </ul>
        )}
      </Loaded>
    </Panel>
  );
}
