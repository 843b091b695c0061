import type { PasskeyListItem } from "@supabase/supabase-js";
import { Pencil } from "lucide-react";
import * as z from "zod";
import { TextField } from "@/components/form/fields";
import { Form } from "@/components/form/form";
import { PasskeyButton } from "@/components/passkey-button";
import { IconButton } from "@/components/ui/button";
import { ConfirmDelete } from "@/components/ui/confirm-delete";
import { Dialog } from "@/components/ui/dialog";
import { Loaded } from "@/components/ui/loaded";
import { Panel } from "@/components/ui/panel";
import { Row, Rows } from "@/components/ui/rows";
import { dayInIndia, formatDay } from "@/lib/dates";
import * as field from "@/lib/fields";
import { joinParts } from "@/lib/wording";
import {
  addPasskey,
  removePasskey,
  renamePasskey,
  usePasskeys,
} from "../api/passkeys";

// Auth allows 120 bytes, and a letter of an Indian script takes three.
const nameSchema = z.object({ name: field.text(40) });

export function PasskeysPanel() {
  return (
    <Panel
      title="Passkeys"
      description="Sign in with your fingerprint, face or screen lock."
    >
      <Loaded queries={{ passkeys: usePasskeys() }}>
        {({ passkeys }) => (
          <Rows empty="No passkey yet.">
            {passkeys.map((passkey) => (
              <PasskeyRow key={passkey.id} passkey={passkey} />
            ))}
          </Rows>
        )}
      </Loaded>
      <PasskeyButton action={addPasskey} done="Passkey added">
        Add passkey
      </PasskeyButton>
    </Panel>
  );
}

function PasskeyRow({
  passkey: { id, friendly_name: name = "Passkey", created_at, last_used_at },
}: {
  passkey: PasskeyListItem;
}) {
  return (
    <Row
      title={name}
      detail={joinParts([
        `Added ${formatDay(dayInIndia(created_at))}`,
        last_used_at && `Last used ${formatDay(dayInIndia(last_used_at))}`,
      ])}
    >
      <Dialog
        title="Rename passkey"
        trigger={<IconButton label={`Rename ${name}`} icon={Pencil} />}
      >
        {(close) => (
          <Form
            schema={nameSchema}
            defaults={{ name }}
            narrow
            submitLabel="Save"
            onSubmit={(values) => renamePasskey(id, values.name).then(close)}
          >
            <TextField name="name" label="Name" />
          </Form>
        )}
      </Dialog>
      <ConfirmDelete
        verb="Remove"
        name={name}
        consequence="It will no longer sign you in. Your device keeps its copy until you delete it there."
        onConfirm={() => removePasskey(id)}
      />
    </Row>
  );
}
