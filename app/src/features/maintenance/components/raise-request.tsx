import { Plus } from "lucide-react";
import * as z from "zod";
import {
  FileField,
  SelectField,
  TextAreaField,
  TextField,
} from "@/components/form/fields";
import { Form } from "@/components/form/form";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { requestPriorities } from "@/config/labels";
import { useUser } from "@/lib/auth";
import * as field from "@/lib/fields";
import { IMAGE_TYPES } from "@/lib/storage";
import { raiseRequest } from "../api/requests";

const schema = z.object({
  property_id: field.text(),
  priority: field.oneOf(requestPriorities),
  title: field.text(),
  description: field.optional(field.text(2000)),
  photos: field.files,
});

export function RaiseRequest({ places }: { places: Record<string, string> }) {
  const userId = useUser().id;
  const ids = Object.keys(places);
  const defaults = {
    property_id: ids.length === 1 ? ids[0] : "",
    priority: "normal",
    title: "",
    description: "",
    photos: null,
  };
  return (
    <Dialog
      title="New request"
      trigger={
        <Button icon={Plus} className="ml-auto">
          New request
        </Button>
      }
    >
      {(close) => (
        <Form
          schema={schema}
          defaults={defaults}
          submitLabel="Send request"
          done="Request sent"
          onSubmit={({ photos, ...request }, attempt) =>
            raiseRequest(userId, photos, request, attempt)
          }
          onDone={close}
        >
          <SelectField
            name="property_id"
            label="Property"
            blank="Choose a property"
            options={places}
          />
          <SelectField
            name="priority"
            label="Priority"
            options={requestPriorities}
          />
          <TextField name="title" label="What is wrong?" wide />
          <TextAreaField name="description" label="Details (optional)" />
          <FileField
            name="photos"
            label="Photos (optional)"
            accept={IMAGE_TYPES}
            multiple
          />
        </Form>
      )}
    </Dialog>
  );
}
