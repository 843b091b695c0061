import { useTenancies } from "@/api/tenancies";
import { useProperties } from "@/api/properties";
import { useRequests } from "@/api/requests";
import { Page } from "@/components/layouts/page";
import { Loaded } from "@/components/ui/loaded";
import { RequestBoard } from "@/features/maintenance/components/request-board";

export default function Maintenance() {
  return (
    <Page
      title="Maintenance"
      description="Repair requests, which tenant and owner both see as they change."
    >
      <Loaded
        queries={{
          requests: useRequests(),
          properties: useProperties(),
          tenancies: useTenancies(),
        }}
      >
        {(data) => <RequestBoard {...data} />}
      </Loaded>
    </Page>
  );
}
