import { Link } from "react-router";
import * as z from "zod";
import { TextField } from "@/components/form/fields";
import { Form } from "@/components/form/form";
import { credentialFields } from "../api/contact";
import { signInWithPassword } from "../api/sign-in";

const schema = z.object(credentialFields);

export function PasswordSignIn() {
  return (
    <Form
      schema={schema}
      defaults={{ contact: "", password: "" }}
      narrow
      submitLabel="Sign In"
      onSubmit={signInWithPassword}
    >
      <TextField
        name="contact"
        label="Email or phone"
        autoComplete="username"
      />
      <TextField
        name="password"
        label="Password"
        type="password"
        autoComplete="current-password"
      />
      <Link to="/forgot-password" className="link justify-self-start text-sm">
        Forgot your password?
      </Link>
    </Form>
  );
}
