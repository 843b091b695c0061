import { Menu, X } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { NavLink, useLocation } from "react-router";
import { Logo } from "@/components/logo";
import { ButtonLink, IconButton } from "@/components/ui/button";
import { useAuth } from "@/lib/auth";
import { MobileMenu } from "./mobile-menu";

// Visitors who are signed out never load the menu library.
const AccountMenu = lazy(() => import("./account-menu"));

const links = {
  "/": "Home",
  "/search": "Properties",
  "/about": "About",
  "/contact": "Contact",
};

export function TopNav() {
  const { user, loading } = useAuth();
  const { pathname } = useLocation();
  const [menuOpen, setMenuOpen] = useState(false);

  return (
    <header className="fixed inset-x-0 top-0 z-40 border-b bg-canvas">
      <a
        href="#content"
        className="absolute -top-20 left-4 rounded-lg bg-brand px-4 py-2 font-semibold text-on-brand focus:top-3"
      >
        Skip to content
      </a>
      <div className="flex h-16 items-center gap-8 px-4 sm:px-6">
        <Logo />
        <nav aria-label="Main" className="hidden gap-1 lg:flex">
          {Object.entries(links).map(([to, label]) => (
            <NavLink
              key={to}
              to={to}
              className="rounded-lg px-3 py-2 text-sm font-medium text-muted hover:text-ink aria-[current]:text-ink"
            >
              {label}
            </NavLink>
          ))}
        </nav>
        <div className="ml-auto hidden items-center gap-2 lg:flex">
          {pathname in links && (
            <ButtonLink to="/dashboard" variant="ghost">
              Dashboard
            </ButtonLink>
          )}
          {user && (
            <Suspense fallback={<span className="size-9" />}>
              <AccountMenu user={user} />
            </Suspense>
          )}
          {!user && !loading && (
            <>
              <ButtonLink to="/signin" variant="ghost">
                Sign In
              </ButtonLink>
              <ButtonLink to="/contact?topic=demo" variant="secondary">
                Book Demo
              </ButtonLink>
              <ButtonLink to="/signup">Get Started</ButtonLink>
            </>
          )}
        </div>
        <IconButton
          label="Menu"
          icon={menuOpen ? X : Menu}
          aria-expanded={menuOpen}
          className="ml-auto lg:hidden"
          onClick={() => {
            setMenuOpen(!menuOpen);
          }}
        />
      </div>
      {menuOpen && (
        <MobileMenu
          close={() => {
            setMenuOpen(false);
          }}
        />
      )}
    </header>
  );
}
