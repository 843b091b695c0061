import { useNavigate } from "react-router";
import { CardPage } from "@/components/layouts/page";
import { PasswordForm } from "@/components/password-form";
import { RedirectError, useRedirectError } from "@/components/redirect-error";
import { ButtonLink } from "@/components/ui/button";
import { Spinner } from "@/components/ui/spinner";
import { contactOf, needsSecondFactor, useAuth } from "@/lib/auth";
import SecondFactor from "./second-factor";

export default function ResetPassword() {
  const { session: stored, loading } = useAuth();
  // A link that failed signed nobody in, so any session here is some other sign-in's.
  const session = useRedirectError() ? null : stored;
  const navigate = useNavigate();
  if (loading) return <Spinner />;
  if (session && needsSecondFactor(session)) return <SecondFactor />;

  return (
    <CardPage
      title="Set a new password"
      description={
        session
          ? `For ${contactOf(session.user)}.`
          : "Open the link in the email that we sent, or ask for another."
      }
    >
      <RedirectError />
      {session ? (
        <PasswordForm
          key={session.user.id}
          narrow
          onDone={() => void navigate("/dashboard")}
        />
      ) : (
        <ButtonLink to="/forgot-password" className="w-full">
          Ask for a new link
        </ButtonLink>
      )}
    </CardPage>
  );
}
