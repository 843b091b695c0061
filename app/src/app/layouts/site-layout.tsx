import { Footer } from "@/features/marketing/components/footer";
import { LazyOutlet } from "./lazy-outlet";
import { TopNav } from "./top-nav";

export function SiteLayout() {
  return (
    <>
      <TopNav />
      <main id="content" className="min-h-dvh pt-16">
        <LazyOutlet />
      </main>
      <Footer />
    </>
  );
}
