import { useState } from "react";
import { useNavigate } from "react-router";
import { useProfile } from "@/api/profile";
import { useProperties } from "@/api/properties";
import { createRecord } from "@/api/records";
import { Page } from "@/components/layouts/page";
import { Segments } from "@/components/ui/filters";
import { Loaded } from "@/components/ui/loaded";
import { usePlans } from "@/features/billing/api/plans";
import { CsvImport } from "@/features/properties/components/csv-import";
import { PropertyForm } from "@/features/properties/components/property-form";

const methods = { form: "One property", csv: "Import CSV" };

export default function UploadProperty() {
  const navigate = useNavigate();
  const properties = useProperties();
  const plans = usePlans();
  const { plan_id } = useProfile();
  const [method, setMethod] = useState<keyof typeof methods>("form");
  return (
    <Page
      title="Add a property"
      description="Only a name and a city are required. Photos come next."
      back={{ to: "/properties", label: "Properties" }}
    >
      <Segments
        label="How to add"
        options={methods}
        value={method}
        onChange={setMethod}
      />
      <div hidden={method !== "form"} className="card max-w-3xl p-6">
        <PropertyForm
          save={async (values, attempt) => {
            await navigate(
              `/properties/${await createRecord("properties", values, attempt)}`,
            );
          }}
        />
      </div>
      {method === "csv" && (
        <Loaded queries={{ properties, plans }}>
          {({ properties, plans }) => (
            <CsvImport
              existing={properties}
              plan={plans.find(({ id }) => id === plan_id)}
              onDone={() => void navigate("/properties")}
            />
          )}
        </Loaded>
      )}
    </Page>
  );
}
