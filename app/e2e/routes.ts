/** Every route, with its heading. */
import { createHash } from "node:crypto";

/** The id that the seed gives its nth property. */
export function seededProperty(n: number) {
  return createHash("md5")
    .update(`property ${n}`)
    .digest("hex")
    .replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

export const publicRoutes = {
  "/": "Own. Analyze. Optimize.",
  "/signup": "Create your account",
  "/signin": "Sign in",
  "/forgot-password": "Forgot your password?",
  "/reset-password": "Set a new password",
  "/about": "One courtyard for all your properties",
  "/contact": "Contact us",
  "/search": "Find a property",
  [`/property-details/${seededProperty(29)}`]: "Carter Road Sea Face",
  "/agents": "Find an agent",
  "/features/tenant-management": "Tenant Management",
  "/features/financial-analytics": "Financial Analytics",
  "/features/ai-insights": "AI Insights",
  "/features/ai-support": "AI Support",
  "/features/document-management": "Document Management",
  "/features/roi-tracking": "ROI Tracking",
  "/features/secure-transactions": "Secure Transactions",
  "/features/multi-location": "Multi-Location",
  "/features/mobile-app": "Mobile App",
  "/pricing": "A plan for every portfolio",
  "/privacy": "Privacy policy",
  "/terms": "Terms of service",
  "/cookies": "Cookie policy",
  "/no/such/page": "Page not found",
};

export const protectedRoutes = {
  "/dashboard": "Dashboard",
  "/properties": "Properties",
  [`/properties/${seededProperty(1)}`]: "Lakeview Residency 4B",
  "/upload-property": "Add a property",
  "/financial": "Ledger",
  "/financial-performance": "Performance",
  "/documents": "Documents",
  "/settings": "Settings",
  "/maintenance": "Maintenance",
  "/add-tenant": "Add a tenant",
  "/bank-statement": "Bank statement",
  "/legal-compliance": "Legal compliance",
  "/billing": "Choose your plan",
  "/chat-ai": "Assistant",
  "/deal-management": "Deal pipeline",
  "/deal-management-dashboard": "Deal summary",
  "/new-deal": "New deal",
  "/deals": "All deals",
  "/tenant-management": "Tenants",
};
