import { useState } from "react";
import { Link, Navigate, useLocation } from "react-router";
import { CardPage } from "@/components/layouts/page";
import { PasskeyButton } from "@/components/passkey-button";
import { RedirectError } from "@/components/redirect-error";
import { Segments } from "@/components/ui/filters";
import { signInWithPasskey } from "@/features/auth/api/sign-in";
import { CodeSignIn } from "@/features/auth/components/code-sign-in";
import { PasswordSignIn } from "@/features/auth/components/password-sign-in";
import { SocialSignIn } from "@/features/auth/components/social-sign-in";
import { useAuth } from "@/lib/auth";

const methods = { password: "Password", code: "One-time code" };

export default function SignIn() {
  const { session } = useAuth();
  const wanted = useLocation().state as { from: string } | null;
  const [method, setMethod] = useState<keyof typeof methods>("password");
  if (session) return <Navigate to={wanted?.from ?? "/dashboard"} replace />;

  return (
    <CardPage title="Sign in" description="Pick up where you left off.">
      <RedirectError />
      <div className="grid">
        <Segments
          label="Sign-in method"
          options={methods}
          value={method}
          onChange={setMethod}
        />
      </div>
      {method === "password" ? <PasswordSignIn /> : <CodeSignIn />}
      <PasskeyButton action={signInWithPasskey} className="w-full">
        Sign in with a passkey
      </PasskeyButton>
      <SocialSignIn />
      <p className="text-center text-sm text-muted">
        New to Aangan?{" "}
        <Link to="/signup" className="link underline">
          Create an account
        </Link>
      </p>
    </CardPage>
  );
}
