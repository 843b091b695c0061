import { Lock, LockOpen } from "lucide-react";
import { Button } from "@/components/ui/button";
import { ConfirmDelete } from "@/components/ui/confirm-delete";
import { financialYearLabel, financialYearOf, today } from "@/lib/dates";
import { closeYear, reopenYear, useClosedYears } from "../api/years";

export function CloseYear({ year }: { year: number }) {
  const closedYears = useClosedYears().data;
  if (!closedYears || year >= financialYearOf(today())) return null;
  const name = financialYearLabel(year).replace("FY ", "");
  // The keys close an open dialog when the year changes state, so that a retry cannot undo it.
  return closedYears.some((closed) => closed.year === year) ? (
    <ConfirmDelete
      key="reopen"
      verb="Reopen year"
      name={name}
      consequence="Its figures can change again, and may then differ from what you have filed."
      trigger={
        <Button variant="secondary" icon={LockOpen}>
          Reopen year
        </Button>
      }
      onConfirm={() => reopenYear(year)}
    />
  ) : (
    <ConfirmDelete
      key="close"
      verb="Close year"
      name={name}
      consequence="Its yields and tax rates are fixed, with every entry up to its end. A mistake found later is corrected by an entry in an open year."
      trigger={
        <Button variant="secondary" icon={Lock}>
          Close year
        </Button>
      }
      onConfirm={() => closeYear(year)}
    />
  );
}
