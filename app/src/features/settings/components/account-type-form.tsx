import * as z from "zod";
import { useProfile } from "@/api/profile";
import { updateRecord } from "@/api/records";
import { SelectField } from "@/components/form/fields";
import { Form } from "@/components/form/form";
import { userTypes } from "@/config/labels";
import * as field from "@/lib/fields";

const schema = z.object({ user_type: field.oneOf(userTypes) });

/** A form of its own, with nothing preselected, because the choice is final. */
export function AccountTypeForm() {
  const { id } = useProfile();
  return (
    <Form
      schema={schema}
      defaults={{ user_type: "" }}
      narrow
      submitLabel="Use this type for good"
      onSubmit={({ user_type }) =>
        updateRecord("profiles", id, { user_type, user_type_chosen: true })
      }
    >
      <SelectField
        name="user_type"
        label="Account type"
        blank="Choose one"
        options={userTypes}
        hint="This cannot be changed later. A Tenant or Property Manager account cannot add properties of its own."
      />
    </Form>
  );
}
