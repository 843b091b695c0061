import { lazy, useEffect } from "react";
import { useLocation } from "react-router";
import { useAccount } from "@/api/account";
import { ProfileContext, useProfileQuery } from "@/api/profile";
import { Loaded } from "@/components/ui/loaded";
import { providers } from "@/config/providers";
import { useLiveUpdates } from "@/hooks/use-live-updates";
import { useUser } from "@/lib/auth";
import { LazyOutlet } from "./lazy-outlet";
import { Sidebar } from "./sidebar";
import { TopNav } from "./top-nav";

const AccountType = lazy(() => import("../routes/auth/account-type"));

export default function WorkspaceLayout() {
  const profile = useProfileQuery();
  const connection = useLiveUpdates();
  const isSocial = (useUser().app_metadata.provider ?? "") in providers;
  const { key } = useLocation();
  const { refetch } = useAccount();
  // Every move between pages asks whether the session still holds.
  useEffect(() => {
    void refetch({ cancelRefetch: false });
  }, [key, refetch]);
  return (
    <div className="pt-16">
      <TopNav />
      <Loaded queries={{ profile }}>
        {({ profile }) => (
          <ProfileContext value={profile}>
            {isSocial && !profile.user_type_chosen ? (
              <main id="content">
                <AccountType />
              </main>
            ) : (
              <>
                <Sidebar connection={connection} />
                <main id="content" className="lg:pl-60">
                  <div className="mx-auto max-w-7xl px-4 py-6 sm:px-8 sm:py-8">
                    <LazyOutlet />
                  </div>
                </main>
              </>
            )}
          </ProfileContext>
        )}
      </Loaded>
    </div>
  );
}
