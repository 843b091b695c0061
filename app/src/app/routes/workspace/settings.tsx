import { useAccount } from "@/api/account";
import { useProfile } from "@/api/profile";
import { Page } from "@/components/layouts/page";
import { PasswordForm } from "@/components/password-form";
import { RedirectError } from "@/components/redirect-error";
import { Button } from "@/components/ui/button";
import { Loaded } from "@/components/ui/loaded";
import { Panel } from "@/components/ui/panel";
import { signOutElsewhere } from "@/features/settings/api/sign-in-methods";
import { AccountTypeForm } from "@/features/settings/components/account-type-form";
import { FactorsPanel } from "@/features/settings/components/factors-panel";
import { IdentitiesPanel } from "@/features/settings/components/identities-panel";
import { PasskeysPanel } from "@/features/settings/components/passkeys-panel";
import { ProfilePanel } from "@/features/settings/components/profile-panel";
import { useAction } from "@/hooks/use-action";

export default function Settings() {
  const { user_type_chosen } = useProfile();
  const signOut = useAction(signOutElsewhere, "Signed out everywhere else");
  return (
    <Page title="Settings" description="Your profile, and how you sign in.">
      <RedirectError />
      <div className="grid grid-cols-1 items-start gap-4 xl:grid-cols-5">
        <div className="space-y-4 xl:col-span-3">
          <ProfilePanel />
          {!user_type_chosen && (
            <Panel title="Type of account">
              <AccountTypeForm />
            </Panel>
          )}
          <Panel title="Password">
            <PasswordForm />
          </Panel>
        </div>
        <div className="space-y-4 xl:col-span-2">
          <PasskeysPanel />
          <Loaded queries={{ account: useAccount() }}>
            {({ account }) => (
              <>
                <FactorsPanel account={account} />
                <IdentitiesPanel account={account} />
              </>
            )}
          </Loaded>
          <Panel
            title="Other devices"
            description="End every session but this one."
          >
            <Button
              variant="secondary"
              disabled={signOut.isPending}
              onClick={() => {
                signOut.mutate();
              }}
            >
              Sign out elsewhere
            </Button>
          </Panel>
        </div>
      </div>
    </Page>
  );
}
