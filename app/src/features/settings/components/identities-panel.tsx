import type { User } from "@supabase/supabase-js";
import { Button } from "@/components/ui/button";
import { ConfirmDelete } from "@/components/ui/confirm-delete";
import { Panel } from "@/components/ui/panel";
import { Row, Rows } from "@/components/ui/rows";
import { keysOf } from "@/config/labels";
import { providers } from "@/config/providers";
import { useAction } from "@/hooks/use-action";
import { linkProvider, unlinkIdentity } from "../api/sign-in-methods";

const names: Record<string, string> = {
  email: "Email",
  phone: "Phone",
  ...providers,
};

export function IdentitiesPanel({
  account: { identities = [] },
}: {
  account: User;
}) {
  const link = useAction(linkProvider);
  const unlinked = keysOf(providers).filter(
    (provider) =>
      !identities.some((identity) => identity.provider === provider),
  );
  return (
    <Panel title="Linked accounts" description="Sign in with any of these.">
      <Rows empty="None linked.">
        {identities.map((identity) => {
          const name = names[identity.provider] ?? identity.provider;
          const { email, phone } = (identity.identity_data ?? {}) as {
            email?: string;
            phone?: string;
          };
          const removable =
            identities.length > 1 && identity.provider in providers;
          return (
            <Row
              key={identity.identity_id}
              title={name}
              detail={email ?? phone}
            >
              {removable && (
                <ConfirmDelete
                  verb="Unlink"
                  name={name}
                  consequence={`It leaves this list. If that ${name} account has the same email as yours, signing in with it will link it again.`}
                  onConfirm={() => unlinkIdentity(identity)}
                />
              )}
            </Row>
          );
        })}
      </Rows>
      <div className="flex flex-wrap gap-2 empty:hidden">
        {unlinked.map((provider) => (
          <Button
            key={provider}
            variant="secondary"
            onClick={() => {
              link.mutate(provider);
            }}
          >
            Link {providers[provider]}
          </Button>
        ))}
      </div>
    </Panel>
  );
}
