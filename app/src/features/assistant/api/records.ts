import { useDeals, type Deal } from "@/api/deals";
import { useDocuments, type StoredDocument } from "@/api/documents";
import { useDuties, type Duty } from "@/api/duties";
import { useTenancies, type Tenancy } from "@/api/tenancies";
import { useProperties, type Property } from "@/api/properties";
import { useRequests, type MaintenanceRequest } from "@/api/requests";

/** All that the assistant reasons from. Row security has already narrowed it to the user's own. */
export type Records = {
  properties: Property[];
  tenancies: Tenancy[];
  requests: MaintenanceRequest[];
  duties: Duty[];
  documents: StoredDocument[];
  deals: Deal[];
};

/** The records of one who may be a tenant, whose "I paid" is the other side of a landlord's. */
export type Asker = Records & { isTenant: boolean };

export function useRecordQueries() {
  return {
    properties: useProperties(),
    tenancies: useTenancies(),
    requests: useRequests(),
    duties: useDuties(),
    documents: useDocuments(),
    deals: useDeals(),
  };
}
