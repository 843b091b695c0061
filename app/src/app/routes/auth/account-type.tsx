import { CardPage } from "@/components/layouts/page";
import { AccountTypeForm } from "@/features/settings/components/account-type-form";

/** Stands in for the workspace after a social sign-up, which had no form to ask on. */
export default function AccountType() {
  return (
    <CardPage title="How will you use Aangan?">
      <AccountTypeForm />
    </CardPage>
  );
}
