import { financialYearLabel, financialYearOf, today } from "@/lib/dates";
import { Choice } from "./ui/filters";

const YEARS_SHOWN = 20;

export function FinancialYearChoice({
  year,
  onChange,
}: {
  year: number;
  onChange: (year: number) => void;
}) {
  const next = financialYearOf(today()) + 1;
  // Keys that are not plain integers keep the order they are given in.
  const options = Object.fromEntries(
    Array.from({ length: YEARS_SHOWN }, (_, back) => [
      `FY${String(next - back)}`,
      financialYearLabel(next - back),
    ]),
  );
  return (
    <Choice
      label="Financial year"
      className="sm:w-36"
      options={options}
      value={`FY${String(year)}`}
      onChange={(key) => {
        onChange(Number(key.slice(2)));
      }}
    />
  );
}
