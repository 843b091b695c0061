import type { User } from "@supabase/supabase-js";
import { LayoutDashboard, LogOut, Settings } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { Link } from "react-router";
import { Avatar } from "@/components/ui/avatar";
import { useSignOut } from "@/hooks/use-sign-out";
import { contactOf } from "@/lib/auth";

const item =
  "flex cursor-pointer items-center gap-2.5 rounded-lg px-3 py-2 text-sm outline-none data-highlighted:bg-line";

export default function AccountMenu({ user }: { user: User }) {
  const signOut = useSignOut();
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger aria-label="Account menu" className="rounded-full">
        <Avatar name={contactOf(user)} />
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align="end"
          sideOffset={8}
          className="card z-50 w-64 p-1.5 shadow-2xl outline-none"
        >
          <DropdownMenu.Label className="px-3 py-2">
            <p className="text-sm font-semibold">Welcome Back</p>
            <p className="text-xs text-muted">{contactOf(user)}</p>
          </DropdownMenu.Label>
          <DropdownMenu.Separator className="my-1 border-t" />
          <DropdownMenu.Item asChild className={item}>
            <Link to="/dashboard">
              <LayoutDashboard className="size-4" />
              Dashboard
            </Link>
          </DropdownMenu.Item>
          <DropdownMenu.Item asChild className={item}>
            <Link to="/settings">
              <Settings className="size-4" />
              Settings
            </Link>
          </DropdownMenu.Item>
          <DropdownMenu.Item className={item} onSelect={signOut}>
            <LogOut className="size-4" />
            Sign Out
          </DropdownMenu.Item>
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
