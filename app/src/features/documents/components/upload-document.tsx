import { Upload } from "lucide-react";
import * as z from "zod";
import { propertyOptions, useProperties } from "@/api/properties";
import {
  DateField,
  FileField,
  SelectField,
  TextField,
} from "@/components/form/fields";
import { Form } from "@/components/form/form";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Loaded } from "@/components/ui/loaded";
import { documentKinds } from "@/config/labels";
import { useUser } from "@/lib/auth";
import * as field from "@/lib/fields";
import { addDocument } from "../api/documents";

const schema = z.object({
  files: field.someFiles,
  title: field.text(),
  kind: field.oneOf(documentKinds),
  property_id: field.optional(field.text()),
  expires_on: field.optional(field.day),
});

export function UploadDocument() {
  const userId = useUser().id;
  const properties = useProperties();
  return (
    <Dialog
      title="Upload a document"
      trigger={<Button icon={Upload}>Upload document</Button>}
    >
      {(close) => (
        <Loaded queries={{ properties }}>
          {({ properties }) => (
            <Form
              schema={schema}
              defaults={{
                files: null,
                title: "",
                kind: "other",
                property_id: "",
                expires_on: "",
              }}
              submitLabel="Upload"
              done="Document saved"
              onSubmit={({ files, ...details }) =>
                addDocument(userId, files, details)
              }
              onDone={close}
            >
              <FileField
                name="files"
                label="File"
                accept="application/pdf,image/jpeg,image/png"
                hint="PDF, JPEG or PNG, up to 20 MB."
              />
              <TextField name="title" label="Title" />
              <SelectField name="kind" label="Kind" options={documentKinds} />
              <SelectField
                name="property_id"
                label="Property"
                blank="None"
                options={propertyOptions(properties)}
              />
              <DateField name="expires_on" label="Expiry date (optional)" />
            </Form>
          )}
        </Loaded>
      )}
    </Dialog>
  );
}
