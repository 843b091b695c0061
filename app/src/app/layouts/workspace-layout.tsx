import { useAccount } from "@/api/account";
import { ProfileContext, useProfileQuery } from "@/api/profile";
import { Loaded } from "@/components/ui/loaded";
import { useLiveUpdates } from "@/hooks/use-live-updates";
import { LazyOutlet } from "./lazy-outlet";
import { Sidebar } from "./sidebar";
import { TopNav } from "./top-nav";

export default function WorkspaceLayout() {
  const profile = useProfileQuery();
  const connection = useLiveUpdates();
  // A token outlives its session; asking for the account notices a sign-out elsewhere.
  useAccount();

  return (
    <div className="pt-16">
      <TopNav />
      <Loaded queries={{ profile }}>
        {({ profile }) => (
          <ProfileContext value={profile}>
            <Sidebar connection={connection} />
            <main id="content" className="lg:pl-60">
              <div className="mx-auto max-w-7xl px-4 py-6 sm:px-8 sm:py-8">
                <LazyOutlet />
              </div>
            </main>
          </ProfileContext>
        )}
      </Loaded>
    </div>
  );
}
