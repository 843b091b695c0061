import { Plus } from "lucide-react";
import { useRole } from "@/api/profile";
import { useProperties } from "@/api/properties";
import { Page } from "@/components/layouts/page";
import { NoProperties } from "@/components/no-properties";
import { ButtonLink } from "@/components/ui/button";
import { Loaded } from "@/components/ui/loaded";
import { PropertyGrid } from "@/features/properties/components/property-grid";

export default function Properties() {
  return (
    <Page
      title="Properties"
      description="Everything that you own, list or manage."
      actions={
        useRole() === "holder" && (
          <ButtonLink to="/upload-property" icon={Plus}>
            Add property
          </ButtonLink>
        )
      }
    >
      <Loaded queries={{ properties: useProperties() }}>
        {({ properties }) =>
          properties.length > 0 ? (
            <PropertyGrid properties={properties} />
          ) : (
            <NoProperties />
          )
        }
      </Loaded>
    </Page>
  );
}
