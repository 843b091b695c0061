import { useState } from "react";
import * as z from "zod";
import { verifyFactor } from "@/api/second-factor";
import { CodeForm } from "@/components/code-form";
import { TextField } from "@/components/form/fields";
import { Form } from "@/components/form/form";
import { Notice } from "@/components/ui/notice";
import * as field from "@/lib/fields";
import { parsePhone } from "@/lib/phone";
import { enrolAuthenticator, enrolPhone } from "../api/factors";

const authenticatorSchema = z.object({ name: field.text(40) });
const phoneSchema = z.object({
  phone: field.parsed(
    parsePhone,
    "Enter a mobile number, with its country code if outside India.",
  ),
});

export function EnrolAuthenticator({ onDone }: { onDone: () => void }) {
  const [factor, setFactor] =
    useState<Awaited<ReturnType<typeof enrolAuthenticator>>>();
  if (!factor) {
    return (
      <Form
        schema={authenticatorSchema}
        defaults={{ name: "Authenticator app" }}
        narrow
        submitLabel="Continue"
        onSubmit={({ name }) => enrolAuthenticator(name).then(setFactor)}
      >
        <TextField name="name" label="Name for this app" />
      </Form>
    );
  }
  return (
    <div className="space-y-4">
      <img
        src={factor.qrCode}
        alt="QR code for your authenticator app"
        className="mx-auto size-48 rounded-xl bg-white p-2"
      />
      <p className="text-center text-sm text-muted">
        Scan this, or type the key{" "}
        <code className="block break-all text-ink">{factor.secret}</code>
      </p>
      <CodeForm
        verify={(code) => verifyFactor(factor.id, code)}
        onDone={onDone}
      />
    </div>
  );
}

export function EnrolPhone({ onDone }: { onDone: () => void }) {
  const [factor, setFactor] =
    useState<Awaited<ReturnType<typeof enrolPhone>>>();
  if (!factor) {
    return (
      <Form
        schema={phoneSchema}
        defaults={{ phone: "" }}
        narrow
        submitLabel="Send code"
        onSubmit={({ phone }) => enrolPhone(phone).then(setFactor)}
      >
        <TextField
          name="phone"
          label="Mobile number"
          type="tel"
          autoComplete="tel"
        />
      </Form>
    );
  }
  return (
    <div className="space-y-4">
      <Notice kind="success">We sent a code to that number.</Notice>
      <CodeForm
        verify={(code) => verifyFactor(factor.id, code, factor.challengeId)}
        onDone={onDone}
      />
    </div>
  );
}
