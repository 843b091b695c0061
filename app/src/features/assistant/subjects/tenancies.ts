/** What the questions about tenants share. */
import { tenancyPath, type Tenancy } from "@/api/tenancies";
import type { Row } from "../listing";
import type { Question } from "../parse/question";
import type { Scope } from "../scope";

export function rowOf(
  question: Question,
  tenancy: Tenancy,
  rest: Partial<Row>,
): Row {
  const name = question.has("property")
    ? `${tenancy.property_name} (${tenancy.tenant_name})`
    : tenancy.tenant_name;
  return {
    name,
    to: tenancyPath(tenancy),
    propertyId: tenancy.property_id,
    ...rest,
  };
}

/** The tenancies asked about, taking the words that any question about them may have. */
export function tenanciesOf(
  question: Question,
  { tenancies }: Scope,
): Tenancy[] {
  question.take("tenant", "lease", "who");
  if (!question.take("business")) return tenancies;
  question.understood.push("business tenants");
  return tenancies.filter(({ tenant_kind }) => tenant_kind === "business");
}

export function running(question: Question, scope: Scope): Tenancy[] {
  question.take("active");
  return tenanciesOf(question, scope).filter(
    ({ status }) => status === "active",
  );
}
