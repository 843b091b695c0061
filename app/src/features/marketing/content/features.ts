import {
  ChartNoAxesCombined,
  FileText,
  MapPinned,
  MessagesSquare,
  ShieldCheck,
  Smartphone,
  Sparkles,
  TrendingUp,
  Users,
  type LucideIcon,
} from "lucide-react";

export type Feature = {
  slug: string;
  title: string;
  icon: LucideIcon;
  summary: string;
  points: Record<string, string>;
  /** The signed-in page where the feature lives. */
  opens: { to: string; label: string };
};

/** The landing page shows the first six. */
export const features: Feature[] = [
  {
    slug: "ai-insights",
    title: "AI Insights",
    icon: Sparkles,
    summary:
      "See what needs you today: late rent, idle flats, and leases about to end.",
    points: {
      "From your own records":
        "Each insight is worked out from your leases, ledger and papers, by rules you can check.",
      "Linked to the source":
        "Follow any insight to the tenant, property or deadline behind it.",
      "Always current":
        "Record a payment and the insight about it is gone at once.",
    },
    opens: { to: "/chat-ai", label: "See your insights" },
  },
  {
    slug: "roi-tracking",
    title: "ROI Tracking",
    icon: TrendingUp,
    summary:
      "Gross yield, net yield and XIRR for each property, with stamp duty counted.",
    points: {
      "The whole cost":
        "Yield is measured against the price and the stamp duty that you paid.",
      "Time counts":
        "XIRR weighs every rent and expense by its date, up to today's value.",
      "Side by side":
        "Compare a flat in Pune with a shop in Chennai on the same terms.",
    },
    opens: { to: "/financial-performance", label: "Track your returns" },
  },
  {
    slug: "tenant-management",
    title: "Tenant Management",
    icon: Users,
    summary:
      "Leases, monthly dues, part payments and rent receipts in one place.",
    points: {
      "Dues that keep themselves":
        "Rent falls due each month by itself, and payments settle the oldest dues first.",
      "Receipts fit for HRA":
        "Print receipts with your PAN and a place for the revenue stamp when they are needed.",
      "A login for tenants":
        "With an invite code, tenants see their own lease and report repairs with photos.",
    },
    opens: { to: "/tenant-management", label: "Manage your tenants" },
  },
  {
    slug: "ai-support",
    title: "AI Support",
    icon: MessagesSquare,
    summary:
      "Ask who owes rent or what a flat earned, and get the answer with its records.",
    points: {
      "Plain questions":
        "Ask about arrears, income, yield, vacancies, repairs, papers or deals.",
      "No guessing":
        "The assistant follows fixed rules, and says so when it does not understand.",
      "Private by design": "Your records are never sent to an outside model.",
    },
    opens: { to: "/chat-ai", label: "Ask a question" },
  },
  {
    slug: "mobile-app",
    title: "Mobile App",
    icon: Smartphone,
    summary:
      "The whole of Aangan in your phone's browser, with nothing to install.",
    points: {
      "Made for small screens":
        "Every page and form fits a phone, tables included.",
      "Photos on the spot":
        "Add pictures of a property or a repair straight from the camera.",
      "In step everywhere":
        "A change made on site shows on the office screen as it happens.",
    },
    opens: { to: "/dashboard", label: "Open your dashboard" },
  },
  {
    slug: "financial-analytics",
    title: "Financial Analytics",
    icon: ChartNoAxesCombined,
    summary:
      "A ledger by property and April-to-March year, ready for your accountant.",
    points: {
      "One ledger":
        "Rent payments and repair costs enter it by themselves, beside what you add.",
      "A tax estimate":
        "House-property income after municipal tax, the standard deduction and loan interest.",
      "Clean exports":
        "Download any year as a CSV file that opens safely in a spreadsheet.",
    },
    opens: { to: "/financial", label: "Open your ledger" },
  },
  {
    slug: "document-management",
    title: "Document Management",
    icon: FileText,
    summary:
      "Sale deeds, khatas and agreements, filed by property and watched for expiry.",
    points: {
      "Private storage":
        "A paper is open only to you and to whoever owns or manages its property.",
      "Links that lapse":
        "Share a paper with a lawyer or a bank through a link that lasts a day.",
      "Expiry dates":
        "Agreements and policies are flagged two months before they run out.",
    },
    opens: { to: "/documents", label: "File your papers" },
  },
  {
    slug: "secure-transactions",
    title: "Secure Transactions",
    icon: ShieldCheck,
    summary:
      "Follow each deal from lead to registration, behind two-step verification.",
    points: {
      "A second step":
        "Add an authenticator app or a phone, and a password alone opens nothing.",
      "Need to know":
        "Owners, managers, agents and tenants each see only their own records.",
      "A record, not a wallet":
        "Aangan tracks deals and payments. It never holds or moves your money.",
    },
    opens: { to: "/deal-management", label: "Open your pipeline" },
  },
  {
    slug: "multi-location",
    title: "Multi-Location",
    icon: MapPinned,
    summary: "One portfolio across every city, run from anywhere in the world.",
    points: {
      "City by city":
        "Filter your properties by city and see where your value sits.",
      "Local hands":
        "Assign a manager to a property. They see that property and no other.",
      "Made for NRIs":
        "Tax deducted from a non-resident's rent is suggested and totalled for the year.",
    },
    opens: { to: "/properties", label: "See your portfolio" },
  },
];
