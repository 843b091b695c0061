import {
  Building2,
  ChartNoAxesCombined,
  CreditCard,
  FileText,
  Handshake,
  KeyRound,
  LayoutDashboard,
  Scale,
  Settings,
  Sparkles,
  Users,
  Wallet,
  Wrench,
  type LucideIcon,
} from "lucide-react";
import { Link, useLocation } from "react-router";
import { useProfile, useRole, type Role } from "@/api/profile";
import { Avatar } from "@/components/ui/avatar";
import { Badge, type Tone } from "@/components/ui/badge";
import { userTypes } from "@/config/labels";
import type { Connection } from "@/hooks/use-live-updates";
import { contactOf, useUser } from "@/lib/auth";

type Section = {
  to: string;
  label: string;
  icon: LucideIcon;
  roles?: Role[];
  also?: string[];
};

const landlords: Role[] = ["holder", "manager"];

const sections: Section[] = [
  { to: "/dashboard", label: "Overview", icon: LayoutDashboard },
  {
    to: "/properties",
    label: "Portfolio",
    icon: Building2,
    roles: landlords,
    also: ["/upload-property"],
  },
  {
    to: "/tenant-management",
    label: "Tenants",
    icon: Users,
    roles: landlords,
    also: ["/add-tenant", "/bank-statement"],
  },
  {
    to: "/tenant-management",
    label: "My lease",
    icon: KeyRound,
    roles: ["tenant"],
  },
  { to: "/financial", label: "Ledger", icon: Wallet, roles: landlords },
  {
    to: "/financial-performance",
    label: "Performance",
    icon: ChartNoAxesCombined,
    roles: landlords,
  },
  {
    to: "/deal-management",
    label: "Deals",
    icon: Handshake,
    roles: ["holder"],
    also: ["/deals", "/new-deal", "/deal-management-dashboard"],
  },
  { to: "/maintenance", label: "Maintenance", icon: Wrench },
  { to: "/documents", label: "Documents", icon: FileText },
  {
    to: "/legal-compliance",
    label: "Compliance",
    icon: Scale,
    roles: landlords,
  },
  { to: "/chat-ai", label: "Assistant", icon: Sparkles },
  { to: "/billing", label: "Billing", icon: CreditCard },
  { to: "/settings", label: "Settings", icon: Settings },
];

const connections: Record<Connection, { tone: Tone; label: string }> = {
  connecting: { tone: "neutral", label: "Connecting" },
  live: { tone: "good", label: "Live" },
  interrupted: { tone: "bad", label: "Updates paused" },
};

/** On a phone the links form a strip that may start out of view. */
function reveal(link: HTMLAnchorElement | null): void {
  link?.parentElement?.scrollTo({ left: link.offsetLeft - 100 });
}

export function Sidebar({ connection }: { connection: Connection }) {
  const role = useRole();
  const profile = useProfile();
  const user = useUser();
  const root = `/${useLocation().pathname.split("/")[1] ?? ""}`;
  const name = profile.full_name || contactOf(user);
  const { tone, label } = connections[connection];

  return (
    <aside className="flex flex-col border-b lg:fixed lg:top-16 lg:bottom-0 lg:w-60 lg:border-r lg:border-b-0">
      <nav
        aria-label="Workspace"
        className="flex gap-1 overflow-auto p-2 lg:flex-1 lg:flex-col lg:p-3"
      >
        {sections
          .filter(({ roles }) => roles?.includes(role) ?? true)
          .map(({ to, label, icon: Icon, also }) => {
            const current = to === root || also?.includes(root);
            return (
              <Link
                key={to}
                to={to}
                ref={current ? reveal : null}
                aria-current={current ? "page" : undefined}
                className="flex shrink-0 items-center gap-2.5 rounded-lg px-3 py-2 text-sm font-medium text-muted hover:text-ink aria-[current]:bg-brand/10 aria-[current]:text-brand"
              >
                <Icon className="size-4" />
                {label}
              </Link>
            );
          })}
      </nav>
      <div className="hidden space-y-3 border-t p-4 lg:block">
        <p aria-live="polite">
          <Badge tone={tone}>
            <span className="size-1.5 rounded-full bg-current" />
            {label}
          </Badge>
        </p>
        <div className="flex items-center gap-3">
          <Avatar name={name} path={profile.avatar_path} />
          <div className="min-w-0">
            <p className="truncate text-sm font-medium">{name}</p>
            <p className="text-xs text-muted">{userTypes[profile.user_type]}</p>
          </div>
        </div>
      </div>
    </aside>
  );
}
