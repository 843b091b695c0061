import { useDeals, type Deal } from "@/api/deals";
import { useDocuments, type StoredDocument } from "@/api/documents";
import { useDuties, type Duty } from "@/api/duties";
import { useLeases, type Lease } from "@/api/leases";
import { useProperties, type Property } from "@/api/properties";
import { useRequests, type MaintenanceRequest } from "@/api/requests";

/** All that the assistant reasons from. Row security has already narrowed it to the user's own. */
export type Records = {
  properties: Property[];
  leases: Lease[];
  requests: MaintenanceRequest[];
  duties: Duty[];
  documents: StoredDocument[];
  deals: Deal[];
};

export function useRecordQueries() {
  return {
    properties: useProperties(),
    leases: useLeases(),
    requests: useRequests(),
    duties: useDuties(),
    documents: useDocuments(),
    deals: useDeals(),
  };
}
