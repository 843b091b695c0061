import { daysUntil, formatDay, relativeDay } from "@/lib/dates";
import { NOTICE_DAYS } from "@/lib/portfolio";
import { Badge } from "./badge";

/** A date that draws the eye as it nears, and more so once it has passed. */
export function Deadline({ day, passed }: { day: string; passed: string }) {
  const days = daysUntil(day);
  if (days < 0)
    return (
      <Badge tone="bad">
        {passed} {relativeDay(day)}
      </Badge>
    );
  if (days <= NOTICE_DAYS)
    return <Badge tone="brand">{relativeDay(day)}</Badge>;
  return <Badge>{formatDay(day)}</Badge>;
}
