import { Link, Navigate } from "react-router";
import { CardPage } from "@/components/layouts/page";
import { SignUpForm } from "@/features/auth/components/sign-up-form";
import { SocialSignIn } from "@/features/auth/components/social-sign-in";
import { useAuth } from "@/lib/auth";

export default function SignUp() {
  if (useAuth().session) return <Navigate to="/dashboard" replace />;
  return (
    <CardPage
      title="Create your account"
      description="Free to start. No card needed."
    >
      <SignUpForm />
      <SocialSignIn />
      <p className="text-center text-sm text-muted">
        Have an account?{" "}
        <Link to="/signin" className="link underline">
          Sign in
        </Link>
      </p>
    </CardPage>
  );
}
