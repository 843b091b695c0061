import * as z from "zod";
import { useProfile, useRole } from "@/api/profile";
import { editRecord } from "@/api/records";
import { FileField, TextAreaField, TextField } from "@/components/form/fields";
import { Form } from "@/components/form/form";
import { Avatar } from "@/components/ui/avatar";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Panel } from "@/components/ui/panel";
import { Titled } from "@/components/ui/rows";
import { keysOf, userTypes } from "@/config/labels";
import { contactOf, useUser } from "@/lib/auth";
import * as field from "@/lib/fields";
import { IMAGE_TYPES } from "@/lib/storage";
import { replaceAvatar } from "../api/avatar";

const schema = z.object({
  full_name: field.text(),
  phone: field.optional(field.phone),
  city: field.optional(field.text(80)),
  pan: field.optional(
    z
      .string()
      .toUpperCase()
      .regex(
        /^[A-Z]{5}\d{4}[A-Z]$/,
        "A PAN is five letters, four digits and a letter.",
      ),
  ),
  upi_id: field.optional(
    z
      .string()
      .regex(
        /^[\w.-]{2,100}@[a-z][a-z\d]{1,63}$/i,
        "A UPI ID looks like name@bank.",
      ),
  ),
  company: field.optional(field.text()),
  rera_number: field.optional(field.text(40)),
  bio: field.optional(field.text(500)),
});

const photoSchema = z.object({ photo: field.someFiles });

export function ProfilePanel() {
  const profile = useProfile();
  const holds = useRole() === "holder";
  const contact = contactOf(useUser());
  const inDirectory =
    profile.user_type === "agent" || profile.user_type === "agency";
  return (
    <Panel
      title="Profile"
      description={
        inDirectory
          ? "All but your PAN and UPI ID is shown in the public directory of agents."
          : undefined
      }
    >
      <div className="flex flex-wrap items-center gap-4">
        <Avatar
          name={profile.full_name || contact}
          path={profile.avatar_path}
          large
        />
        <Titled title={contact} detail={userTypes[profile.user_type]} />
        <Dialog
          title="Change photo"
          trigger={
            <Button variant="secondary" size="small" className="sm:ml-auto">
              Change photo
            </Button>
          }
        >
          {(close) => (
            <Form
              schema={photoSchema}
              defaults={{ photo: null }}
              submitLabel="Upload"
              onSubmit={({ photo }, attempt) =>
                replaceAvatar(profile, photo, attempt)
              }
              onDone={close}
            >
              <FileField
                name="photo"
                label="Photo"
                accept={IMAGE_TYPES}
                hint="JPEG, PNG or WebP, up to 2 MB."
              />
            </Form>
          )}
        </Dialog>
      </div>
      <Form
        schema={schema}
        defaults={field.textsOf(keysOf(schema.shape), profile)}
        submitLabel="Save profile"
        done="Profile saved"
        record={profile}
        onSubmit={(changes, attempt) =>
          editRecord("profiles", profile.id, changes, attempt)
        }
      >
        <TextField name="full_name" label="Full name" autoComplete="name" />
        <TextField name="phone" label="Phone" type="tel" autoComplete="tel" />
        <TextField name="city" label="City" />
        <TextField
          name="pan"
          label="PAN"
          hint="Printed on the rent receipts that you issue."
        />
        {holds && (
          <TextField
            name="upi_id"
            label="UPI ID"
            hint="Tenants get a link and a QR code that pay to it."
            wide
          />
        )}
        {inDirectory && (
          <>
            <TextField name="company" label="Firm" />
            <TextField name="rera_number" label="RERA number" />
            <TextAreaField name="bio" label="About you" />
          </>
        )}
      </Form>
    </Panel>
  );
}
