import { LockKeyhole } from "lucide-react";
import { lazy } from "react";
import { Navigate, Outlet, useLocation } from "react-router";
import { useProfile, useRole, type Role } from "@/api/profile";
import { Page } from "@/components/layouts/page";
import { ButtonLink } from "@/components/ui/button";
import { Empty } from "@/components/ui/empty";
import { Spinner } from "@/components/ui/spinner";
import { userTypes } from "@/config/labels";
import { needsSecondFactor, useAuth } from "@/lib/auth";
import { selectedPlan } from "@/lib/selected-plan";

const SecondFactor = lazy(() => import("../routes/auth/second-factor"));

export function RequireSession() {
  const { session, loading } = useAuth();
  const { pathname, search } = useLocation();
  if (loading) return <Spinner fullScreen />;
  if (!session)
    return (
      <Navigate to="/signin" replace state={{ from: pathname + search }} />
    );
  return needsSecondFactor(session) ? (
    <main>
      <SecondFactor />
    </main>
  ) : (
    <Outlet />
  );
}

export function RequirePlan() {
  return selectedPlan() ? <Outlet /> : <Navigate to="/billing" replace />;
}

export function RequireRole({ roles }: { roles: Role[] }) {
  const { user_type } = useProfile();
  if (roles.includes(useRole())) return <Outlet />;
  return (
    <Page title="Not for this account">
      <Empty
        icon={LockKeyhole}
        title={`A ${userTypes[user_type]} account does not use this page.`}
        action={<ButtonLink to="/dashboard">Go to your overview</ButtonLink>}
      />
    </Page>
  );
}
