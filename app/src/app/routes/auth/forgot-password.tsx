import { useState } from "react";
import { Link } from "react-router";
import * as z from "zod";
import { TextField } from "@/components/form/fields";
import { Form } from "@/components/form/form";
import { CardPage } from "@/components/layouts/page";
import { Notice } from "@/components/ui/notice";
import { sendRecoveryLink } from "@/features/auth/api/sign-in";
import * as field from "@/lib/fields";

const schema = z.object({ email: field.email });

export default function ForgotPassword() {
  const [sentTo, setSentTo] = useState<string>();
  return (
    <CardPage
      title="Forgot your password?"
      description="We will email you a link to set a new one."
    >
      {sentTo && (
        <Notice kind="success">
          If {sentTo} has an account, a link is on its way.
        </Notice>
      )}
      <Form
        schema={schema}
        defaults={{ email: "" }}
        narrow
        submitLabel="Send link"
        onSubmit={async ({ email }) => {
          await sendRecoveryLink(email);
          setSentTo(email);
        }}
      >
        <TextField
          name="email"
          label="Email"
          type="email"
          autoComplete="email"
        />
      </Form>
      <p className="text-center text-sm">
        <Link to="/signin" className="link">
          Back to sign in
        </Link>
      </p>
    </CardPage>
  );
}
