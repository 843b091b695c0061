import { Pencil, Upload } from "lucide-react";
import * as z from "zod";
import type { StoredDocument } from "@/api/documents";
import {
  propertyOptions,
  useProperties,
  type Property,
} from "@/api/properties";
import { editRecord } from "@/api/records";
import {
  DateField,
  FileField,
  SelectField,
  TextField,
} from "@/components/form/fields";
import { Form } from "@/components/form/form";
import { FormDialog } from "@/components/form/form-dialog";
import { Button, IconButton } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Loaded } from "@/components/ui/loaded";
import { documentKinds, keysOf } from "@/config/labels";
import { useUser } from "@/lib/auth";
import * as field from "@/lib/fields";
import { addDocument } from "../api/documents";

const detailsSchema = z.object({
  title: field.text(),
  kind: field.oneOf(documentKinds),
  property_id: field.optional(field.text()),
  expires_on: field.optional(field.day),
});

const schema = detailsSchema.extend({ files: field.someFiles });

function DetailFields({ properties }: { properties: Property[] }) {
  return (
    <>
      <TextField name="title" label="Title" />
      <SelectField name="kind" label="Kind" options={documentKinds} />
      <SelectField
        name="property_id"
        label="Property"
        blank="None"
        options={propertyOptions(properties)}
      />
      <DateField name="expires_on" label="Expiry date (optional)" />
    </>
  );
}

export function EditDocument({ document }: { document: StoredDocument }) {
  const properties = useProperties().data;
  return (
    properties && (
      <FormDialog
        title="Correct the document"
        trigger={<IconButton label={`Edit ${document.title}`} icon={Pencil} />}
        schema={detailsSchema}
        defaults={field.textsOf(keysOf(detailsSchema.shape), document)}
        record={document}
        submitLabel="Save document"
        done="Document saved"
        onSubmit={(changes, attempt) =>
          editRecord("documents", document.id, changes, attempt)
        }
      >
        <DetailFields properties={properties} />
      </FormDialog>
    )
  );
}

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
              onSubmit={({ files, ...details }, attempt) =>
                addDocument(userId, files, details, attempt)
              }
              onDone={close}
            >
              <FileField
                name="files"
                label="File"
                accept="application/pdf,image/jpeg,image/png"
                hint="PDF, JPEG or PNG, up to 20 MB."
              />
              <DetailFields properties={properties} />
            </Form>
          )}
        </Loaded>
      )}
    </Dialog>
  );
}
