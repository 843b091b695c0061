import * as z from "zod";
import { TextField } from "@/components/form/fields";
import { Form } from "@/components/form/form";
import { Panel } from "@/components/ui/panel";
import * as field from "@/lib/fields";
import { claimLease } from "../api/tenancies";

const schema = z.object({ code: field.text() });

export function ClaimLease() {
  return (
    <Panel
      title="Join a lease"
      description="Your landlord finds the invite code on the lease's page."
      className="max-w-md"
    >
      <Form
        schema={schema}
        defaults={{ code: "" }}
        narrow
        resets
        submitLabel="Join"
        done="Lease added"
        onSubmit={({ code }) => claimLease(code)}
      >
        <TextField name="code" label="Invite code" autoComplete="off" />
      </Form>
    </Panel>
  );
}
