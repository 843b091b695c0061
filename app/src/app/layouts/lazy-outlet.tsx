import { Suspense } from "react";
import { Outlet, useLocation } from "react-router";
import { Spinner } from "@/components/ui/spinner";

/** The current page, or a spinner while its script loads. Without the key, React would keep the old page up. */
export function LazyOutlet() {
  return (
    <Suspense
      key={useLocation().pathname}
      fallback={
        <div className="grid min-h-[calc(100dvh-8rem)] place-items-center">
          <Spinner />
        </div>
      }
    >
      <Outlet />
    </Suspense>
  );
}
