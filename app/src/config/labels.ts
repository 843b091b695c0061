/** What the database's enum values are called on the page. */
import type { Enums } from "@/lib/database.types";

export const userTypes: Record<Enums<"user_type">, string> = {
  owner: "Property Owner",
  nri_investor: "NRI Investor",
  agent: "Real Estate Agent",
  agency: "Property Agency",
  tenant: "Tenant",
  property_manager: "Property Manager",
};

export const propertyTypes: Record<Enums<"property_type">, string> = {
  apartment: "Apartment",
  villa: "Villa",
  independent_house: "Independent house",
  office: "Office",
  shop: "Shop",
  warehouse: "Warehouse",
  plot: "Plot",
};

export const listingKinds: Record<Enums<"listing_kind">, string> = {
  rent: "For rent",
  sale: "For sale",
};

export const tenantKinds: Record<Enums<"tenant_kind">, string> = {
  individual: "Individual",
  business: "Business",
};

export const paymentMethods: Record<Enums<"payment_method">, string> = {
  upi: "UPI",
  bank_transfer: "Bank transfer",
  cheque: "Cheque",
  cash: "Cash",
};

export const ledgerCategories: Record<Enums<"ledger_category">, string> = {
  rent: "Rent",
  other_income: "Other income",
  repairs: "Repairs",
  property_tax: "Property tax",
  society_charges: "Society charges",
  insurance: "Insurance",
  loan_interest: "Loan interest",
  brokerage: "Brokerage",
  other_expense: "Other expense",
};

export const requestStatuses: Record<Enums<"request_status">, string> = {
  open: "Open",
  in_progress: "In progress",
  resolved: "Resolved",
};

export const requestPriorities: Record<Enums<"request_priority">, string> = {
  low: "Low",
  normal: "Normal",
  urgent: "Urgent",
};

export const dealKinds: Record<Enums<"deal_kind">, string> = {
  sale: "Sale",
  purchase: "Purchase",
  letting: "Letting",
};

export const dealStages: Record<Enums<"deal_stage">, string> = {
  lead: "Lead",
  site_visit: "Site visit",
  negotiation: "Negotiation",
  documentation: "Documentation",
  won: "Won",
  lost: "Lost",
};

export const documentKinds: Record<Enums<"document_kind">, string> = {
  sale_deed: "Sale deed",
  encumbrance_certificate: "Encumbrance certificate",
  occupancy_certificate: "Occupancy certificate",
  khata_or_patta: "Khata or patta",
  property_tax_receipt: "Property tax receipt",
  rent_agreement: "Rent agreement",
  insurance_policy: "Insurance policy",
  other: "Other",
};

export const depositKinds: Record<Enums<"deposit_kind">, string> = {
  received: "Received",
  refunded: "Refunded",
  kept: "Kept by the owner",
  applied: "Set against rent",
};

export function keysOf<Key extends string>(
  labels: Record<Key, unknown>,
): Key[] {
  return Object.keys(labels) as Key[];
}
