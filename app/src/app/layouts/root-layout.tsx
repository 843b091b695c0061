import { Suspense, useLayoutEffect } from "react";
import { Outlet, useLocation } from "react-router";
import { Spinner } from "@/components/ui/spinner";

export function RootLayout() {
  const { pathname, search } = useLocation();
  useLayoutEffect(() => {
    window.scrollTo(0, 0);
  }, [pathname, search]);
  return (
    <Suspense fallback={<Spinner fullScreen />}>
      <Outlet />
    </Suspense>
  );
}
