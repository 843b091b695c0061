import { Pencil } from "lucide-react";
import * as z from "zod";
import { editRecord } from "@/api/records";
import type { Tenancy } from "@/api/tenancies";
import { DateField } from "@/components/form/fields";
import { FormDialog } from "@/components/form/form-dialog";
import { IconButton } from "@/components/ui/button";
import { ConfirmDelete } from "@/components/ui/confirm-delete";
import { Facts } from "@/components/ui/facts";
import { Notice } from "@/components/ui/notice";
import { Panel } from "@/components/ui/panel";
import { Row } from "@/components/ui/rows";
import { formatDay, formatPeriod } from "@/lib/dates";
import * as field from "@/lib/fields";
import { depositCap, tdsPercent, type RuleValues } from "@/lib/letting-rules";
import { rupees } from "@/lib/money";
import type { Term } from "../api/account";
import { deleteTerms } from "../api/tenancies";

const schema = z
  .object({ starts_on: field.day, ends_on: field.day })
  .refine(({ starts_on, ends_on }) => ends_on >= starts_on, {
    path: ["ends_on"],
    message: "The term cannot end before it starts.",
  });

function rentsOf({ rent_terms }: Term): string {
  return rent_terms
    .map(
      ({ monthly_rent, effective_from }, index) =>
        rupees(monthly_rent) +
        (index > 0 ? ` from ${formatDay(effective_from)}` : ""),
    )
    .join(", then ");
}

function TermActions({ term, isRenewal }: { term: Term; isRenewal: boolean }) {
  const name = `the ${isRenewal ? "renewal" : "term"} from ${formatDay(term.starts_on)}`;
  return (
    <div className="flex">
      <FormDialog
        title="Correct the dates"
        description="Rent already charged is put right by corrections. An earlier end date cancels any later renewal."
        trigger={<IconButton label={`Edit ${name}`} icon={Pencil} />}
        schema={schema}
        defaults={{ starts_on: term.starts_on, ends_on: term.ends_on }}
        record={term}
        submitLabel="Save dates"
        done="Dates saved"
        onSubmit={(dates, attempt) =>
          editRecord("leases", term.id, dates, attempt)
        }
      >
        <DateField name="starts_on" label="Start date" />
        <DateField name="ends_on" label="End date" />
      </FormDialog>
      {isRenewal && (
        <ConfirmDelete
          name={name}
          consequence="Its rent is no longer owed. The payments and the deposit stay."
          onConfirm={() => deleteTerms([term.id])}
        />
      )}
    </div>
  );
}

type Props = {
  tenancy: Tenancy;
  terms: Term[];
  rule: RuleValues;
  editable: boolean;
};

export function TermsPanel({ tenancy, terms, rule, editable }: Props) {
  const cap = depositCap(tenancy, rule);
  const tds = tdsPercent(tenancy, rule);
  return (
    <Panel title="Terms">
      <ul className="divide-y border-b pb-3">
        {terms.toReversed().map((term) => (
          <Row
            key={term.id}
            title={formatPeriod(term.starts_on, term.ends_on)}
            detail={rentsOf(term)}
          >
            {editable && (
              <TermActions term={term} isRenewal={term !== terms[0]} />
            )}
          </Row>
        ))}
      </ul>
      <Facts
        facts={{
          Address: tenancy.property_address,
          Landlord: tenancy.landlord_name,
          Email: tenancy.tenant_email,
          Phone: tenancy.tenant_phone,
          "Tax to deduct": tds > 0 && `${String(tds)}% (estimate)`,
        }}
      />
      {tenancy.deposit_held > cap && (
        <Notice>
          The deposit is above {rupees(cap)}, the cap in states that have
          adopted the Model Tenancy Act.
        </Notice>
      )}
    </Panel>
  );
}
