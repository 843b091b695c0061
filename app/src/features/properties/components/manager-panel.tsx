import * as z from "zod";
import { updateRecord } from "@/api/records";
import { TextField } from "@/components/form/fields";
import { Form } from "@/components/form/form";
import { ConfirmDelete } from "@/components/ui/confirm-delete";
import { Loaded } from "@/components/ui/loaded";
import { Panel } from "@/components/ui/panel";
import { Row } from "@/components/ui/rows";
import * as field from "@/lib/fields";
import { assignManager, useManager } from "../api/properties";

const schema = z.object({ email: field.email });

export function ManagerPanel({ propertyId }: { propertyId: string }) {
  return (
    <Panel
      title="Manager"
      description="A manager sees this property and runs its leases, ledger and repairs."
    >
      <Loaded queries={{ manager: useManager(propertyId) }}>
        {({ manager }) =>
          manager ? (
            <ul>
              <Row title={manager.full_name ?? ""} detail={manager.phone}>
                <ConfirmDelete
                  verb="Remove"
                  name="the manager"
                  consequence="They lose access to this property at once."
                  onConfirm={() =>
                    updateRecord("properties", propertyId, { manager_id: null })
                  }
                />
              </Row>
            </ul>
          ) : (
            <Form
              schema={schema}
              defaults={{ email: "" }}
              narrow
              submitLabel="Assign"
              done="Manager assigned"
              onSubmit={({ email }) => assignManager(propertyId, email)}
            >
              <TextField name="email" label="Manager's email" type="email" />
            </Form>
          )
        }
      </Loaded>
    </Panel>
  );
}
