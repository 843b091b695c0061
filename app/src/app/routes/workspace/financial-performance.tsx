import { useState } from "react";
import { useRole } from "@/api/profile";
import { useProperties } from "@/api/properties";
import { FinancialYearChoice } from "@/components/financial-year-choice";
import { Page } from "@/components/layouts/page";
import { NoProperties } from "@/components/no-properties";
import { Loaded } from "@/components/ui/loaded";
import { CloseYear } from "@/features/financials/components/close-year";
import { PerformanceReport } from "@/features/financials/components/performance-report";
import { YearPack } from "@/features/financials/components/year-pack";
import { financialYearOf, today } from "@/lib/dates";

export default function FinancialPerformance() {
  const [year, setYear] = useState(financialYearOf(today()));
  const owns = useRole() === "holder";
  return (
    <Page
      title="Performance"
      description="What each property earns on what it cost, stamp duty included."
      actions={
        <>
          <FinancialYearChoice year={year} onChange={setYear} />
          {owns && (
            <>
              <YearPack year={year} />
              <CloseYear year={year} />
            </>
          )}
        </>
      }
    >
      <Loaded queries={{ properties: useProperties() }}>
        {({ properties }) =>
          properties.length > 0 ? (
            <PerformanceReport properties={properties} year={year} />
          ) : (
            <NoProperties />
          )
        }
      </Loaded>
    </Page>
  );
}
