import { Download } from "lucide-react";
import { useState } from "react";
import { useSearchParams } from "react-router";
import {
  propertyOptions,
  useProperties,
  type Property,
} from "@/api/properties";
import { FinancialYearChoice } from "@/components/financial-year-choice";
import { Page } from "@/components/layouts/page";
import { NoProperties } from "@/components/no-properties";
import { Button } from "@/components/ui/button";
import { Choice, FilterBar } from "@/components/ui/filters";
import { Loaded } from "@/components/ui/loaded";
import { exportLedger } from "@/features/financials/api/ledger";
import { AddEntry } from "@/features/financials/components/entry-form";
import { Ledger } from "@/features/financials/components/ledger";
import { useAction } from "@/hooks/use-action";
import { financialYear, financialYearOf, today } from "@/lib/dates";

function FilteredLedger({ properties }: { properties: Property[] }) {
  const [params, setParams] = useSearchParams();
  const [year, setYear] = useState(
    Number(
      /^20\d\d$/.exec(params.get("year") ?? "")?.[0] ??
        financialYearOf(today()),
    ),
  );
  const download = useAction(exportLedger);
  const options = propertyOptions(properties);
  const propertyId = properties.find(
    ({ id }) => id === params.get("property"),
  )?.id;
  const filter = { period: financialYear(year), propertyId };

  return (
    <>
      <FilterBar>
        <Choice<string>
          label="Show property"
          options={{ "": "All properties", ...options }}
          value={propertyId ?? ""}
          onChange={(property) => {
            setParams(property ? { property } : {});
          }}
        />
        <FinancialYearChoice year={year} onChange={setYear} />
        <div className="flex gap-2 sm:ml-auto">
          <Button
            variant="secondary"
            icon={Download}
            disabled={download.isPending}
            onClick={() => {
              download.mutate(filter);
            }}
          >
            Export CSV
          </Button>
          <AddEntry propertyId={propertyId} />
        </div>
      </FilterBar>
      <Ledger key={JSON.stringify(filter)} filter={filter} />
    </>
  );
}

export default function Financial() {
  return (
    <Page
      title="Ledger"
      description="Every rupee in and out, by property and April-to-March year."
    >
      <Loaded queries={{ properties: useProperties() }}>
        {({ properties }) =>
          properties.length > 0 ? (
            <FilteredLedger properties={properties} />
          ) : (
            <NoProperties />
          )
        }
      </Loaded>
    </Page>
  );
}
