import { useState } from "react";
import { useProperties } from "@/api/properties";
import { FinancialYearChoice } from "@/components/financial-year-choice";
import { Page } from "@/components/layouts/page";
import { NoProperties } from "@/components/no-properties";
import { Loaded } from "@/components/ui/loaded";
import { PerformanceReport } from "@/features/financials/components/performance-report";
import { financialYear, financialYearOf, today } from "@/lib/dates";

export default function FinancialPerformance() {
  const [year, setYear] = useState(financialYearOf(today()));
  return (
    <Page
      title="Performance"
      description="What each property earns on what it cost, stamp duty included."
      actions={<FinancialYearChoice year={year} onChange={setYear} />}
    >
      <Loaded queries={{ properties: useProperties() }}>
        {({ properties }) =>
          properties.length > 0 ? (
            <PerformanceReport
              properties={properties}
              period={financialYear(year)}
            />
          ) : (
            <NoProperties />
          )
        }
      </Loaded>
    </Page>
  );
}
