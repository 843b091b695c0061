import { lazy, type ComponentType } from "react";
import { createBrowserRouter, type RouteObject } from "react-router";
import type { Role } from "@/api/profile";
import { RenderError } from "./layouts/render-error";
import { RequirePlan, RequireRole, RequireSession } from "./layouts/guards";
import { RootLayout } from "./layouts/root-layout";
import { SiteLayout } from "./layouts/site-layout";

function page(
  path: string,
  load: () => Promise<{ default: ComponentType }>,
): RouteObject {
  return { path, Component: lazy(load) };
}

function onlyFor(roles: Role[], children: RouteObject[]): RouteObject {
  return { element: <RequireRole roles={roles} />, children };
}

const site = [
  page("/", () => import("./routes/site/landing")),
  page("/about", () => import("./routes/site/about")),
  page("/contact", () => import("./routes/site/contact")),
  page("/search", () => import("./routes/site/search")),
  page("/property-details/:id", () => import("./routes/site/listing")),
  page("/agents", () => import("./routes/site/agents")),
  page("/features/:slug", () => import("./routes/site/feature")),
  page("/pricing", () => import("./routes/site/pricing")),
  page("/privacy", () => import("./routes/site/privacy")),
  page("/terms", () => import("./routes/site/terms")),
  page("/cookies", () => import("./routes/site/cookies")),
  page("/signup", () => import("./routes/auth/sign-up")),
  page("/signin", () => import("./routes/auth/sign-in")),
  page("/forgot-password", () => import("./routes/auth/forgot-password")),
  page("/reset-password", () => import("./routes/auth/reset-password")),
  page("*", () => import("./routes/site/not-found")),
];

const workspace = [
  page(
    "/tenant-management",
    () => import("./routes/workspace/tenant-management"),
  ),
  page("/maintenance", () => import("./routes/workspace/maintenance")),
  page("/documents", () => import("./routes/workspace/documents")),
  page("/chat-ai", () => import("./routes/workspace/chat")),
  page("/billing", () => import("./routes/workspace/billing")),
  page("/settings", () => import("./routes/workspace/settings")),
  {
    Component: RequirePlan,
    children: [
      page("/dashboard", () => import("./routes/workspace/dashboard")),
    ],
  },
  onlyFor(
    ["holder", "manager"],
    [
      page("/properties", () => import("./routes/workspace/properties")),
      page("/properties/:id", () => import("./routes/workspace/property")),
      page("/add-tenant", () => import("./routes/workspace/add-tenant")),
      page(
        "/bank-statement",
        () => import("./routes/workspace/bank-statement"),
      ),
      page("/financial", () => import("./routes/workspace/financial")),
      page(
        "/financial-performance",
        () => import("./routes/workspace/financial-performance"),
      ),
      page(
        "/legal-compliance",
        () => import("./routes/workspace/legal-compliance"),
      ),
    ],
  ),
  onlyFor(
    ["holder"],
    [
      page(
        "/upload-property",
        () => import("./routes/workspace/upload-property"),
      ),
      page(
        "/deal-management",
        () => import("./routes/workspace/deal-pipeline"),
      ),
      page(
        "/deal-management-dashboard",
        () => import("./routes/workspace/deal-dashboard"),
      ),
      page("/deals", () => import("./routes/workspace/deals")),
      page("/new-deal", () => import("./routes/workspace/new-deal")),
    ],
  ),
];

export const router = createBrowserRouter([
  {
    Component: RootLayout,
    ErrorBoundary: RenderError,
    children: [
      { Component: SiteLayout, children: site },
      {
        Component: RequireSession,
        children: [
          {
            Component: lazy(() => import("./layouts/workspace-layout")),
            children: workspace,
          },
        ],
      },
    ],
  },
]);
