import { Link } from "react-router";
import { Logo } from "@/components/logo";
import { Newsletter } from "./newsletter";

const columns = {
  Product: {
    "/properties": "Properties",
    "/agents": "Agents",
    "/upload-property": "List a property",
    "/dashboard": "Dashboard",
  },
  Company: { "/pricing": "Pricing", "/about": "About" },
  Legal: { "/privacy": "Privacy", "/terms": "Terms", "/cookies": "Cookies" },
};

export function Footer() {
  return (
    <footer className="border-t bg-surface">
      <div className="page-width grid grid-cols-1 gap-10 py-12 lg:grid-cols-2 lg:gap-32">
        <div className="max-w-sm space-y-6">
          <Logo />
          <Newsletter />
        </div>
        <nav aria-label="Footer" className="grid grid-cols-3 gap-4 text-sm">
          {Object.entries(columns).map(([heading, links]) => (
            <div key={heading} className="flex flex-col items-start gap-3">
              <p className="font-semibold">{heading}</p>
              {Object.entries(links).map(([to, label]) => (
                <Link key={to} to={to} className="text-muted hover:text-ink">
                  {label}
                </Link>
              ))}
            </div>
          ))}
        </nav>
      </div>
      <p className="border-t py-5 text-center text-xs text-muted">
        © 2024 Aangan. All rights reserved.
      </p>
    </footer>
  );
}
