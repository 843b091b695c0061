import { useDuties } from "@/api/duties";
import { useProperties } from "@/api/properties";
import { Page } from "@/components/layouts/page";
import { NoProperties } from "@/components/no-properties";
import { Loaded } from "@/components/ui/loaded";
import { DutyList } from "@/features/compliance/components/duty-list";
import { RulesPanel } from "@/features/compliance/components/rules-panel";

export default function LegalCompliance() {
  return (
    <Page
      title="Legal compliance"
      description="Registrations, verifications and taxes, and when each falls due."
    >
      <Loaded queries={{ duties: useDuties(), properties: useProperties() }}>
        {(data) =>
          data.properties.length > 0 ? <DutyList {...data} /> : <NoProperties />
        }
      </Loaded>
      <RulesPanel />
    </Page>
  );
}
