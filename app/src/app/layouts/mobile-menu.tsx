import { Link } from "react-router";
import { Button, ButtonLink } from "@/components/ui/button";
import { useSignOut } from "@/hooks/use-sign-out";
import { contactOf, useAuth } from "@/lib/auth";

const links = {
  "/": "Home",
  "/search": "Properties",
  "/agents": "Agents",
  "/about": "About",
  "/contact": "Contact",
};

export function MobileMenu({ close }: { close: () => void }) {
  const { user, loading } = useAuth();
  const signOut = useSignOut();
  return (
    <nav
      aria-label="Mobile"
      className="grid max-h-[calc(100dvh-4rem)] grid-cols-1 gap-2 overflow-y-auto border-t p-4 lg:hidden"
    >
      {Object.entries(user ? { ...links, "/settings": "Settings" } : links).map(
        ([to, label]) => (
          <Link
            key={to}
            to={to}
            onClick={close}
            className="rounded-lg px-3 py-2 font-medium hover:bg-raised"
          >
            {label}
          </Link>
        ),
      )}
      {user && (
        <>
          <p className="border-t px-3 pt-4 pb-2 text-sm text-muted">
            {contactOf(user)}
          </p>
          <ButtonLink to="/dashboard" onClick={close}>
            Dashboard
          </ButtonLink>
          <Button
            variant="secondary"
            onClick={() => {
              close();
              signOut();
            }}
          >
            Sign Out
          </Button>
        </>
      )}
      {!user && !loading && (
        <>
          <ButtonLink to="/signin" variant="secondary" onClick={close}>
            Sign In
          </ButtonLink>
          <ButtonLink to="/signup" onClick={close}>
            Get Started
          </ButtonLink>
        </>
      )}
    </nav>
  );
}
