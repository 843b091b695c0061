import type { User } from "@supabase/supabase-js";
import { Button } from "@/components/ui/button";
import { ConfirmDelete } from "@/components/ui/confirm-delete";
import { Dialog } from "@/components/ui/dialog";
import { Panel } from "@/components/ui/panel";
import { Row, Rows } from "@/components/ui/rows";
import { removeFactor } from "../api/factors";
import { EnrolAuthenticator, EnrolPhone } from "./enrol-factor";

export function FactorsPanel({ account }: { account: User }) {
  const factors =
    account.factors?.filter(({ status }) => status === "verified") ?? [];
  return (
    <Panel
      title="Two-step verification"
      description="With a second step, a password alone opens none of your records."
    >
      <Rows empty="No second step yet.">
        {factors.map(
          ({ id, factor_type, friendly_name: name = factor_type }) => (
            <Row
              key={id}
              title={name}
              detail={
                factor_type === "phone"
                  ? "Codes by text message"
                  : "Codes from an app"
              }
            >
              <ConfirmDelete
                verb="Remove"
                name={name}
                consequence="Its codes will no longer be asked for or accepted."
                onConfirm={() => removeFactor(id)}
              />
            </Row>
          ),
        )}
      </Rows>
      <div className="flex flex-wrap gap-2">
        <Dialog
          title="Add an authenticator app"
          trigger={<Button variant="secondary">Add authenticator app</Button>}
        >
          {(close) => <EnrolAuthenticator onDone={close} />}
        </Dialog>
        <Dialog
          title="Add a phone"
          trigger={<Button variant="secondary">Add phone</Button>}
        >
          {(close) => <EnrolPhone onDone={close} />}
        </Dialog>
      </div>
    </Panel>
  );
}
