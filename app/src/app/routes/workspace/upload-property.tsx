import { useState } from "react";
import { useNavigate } from "react-router";
import { useProperties } from "@/api/properties";
import { Page } from "@/components/layouts/page";
import { Segments } from "@/components/ui/filters";
import { Loaded } from "@/components/ui/loaded";
import { createProperty } from "@/features/properties/api/properties";
import { CsvImport } from "@/features/properties/components/csv-import";
import { PropertyForm } from "@/features/properties/components/property-form";

const methods = { form: "One property", csv: "Import CSV" };

export default function UploadProperty() {
  const navigate = useNavigate();
  const properties = useProperties();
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
          save={async (values) => {
            await navigate(`/properties/${await createProperty(values)}`);
          }}
        />
      </div>
      {method === "csv" && (
        <Loaded queries={{ properties }}>
          {({ properties }) => (
            <CsvImport
              existing={properties}
              onDone={() => void navigate("/properties")}
            />
          )}
        </Loaded>
      )}
    </Page>
  );
}
