import { Sparkles } from "lucide-react";
import { Link } from "react-router";
import { Loaded } from "@/components/ui/loaded";
import { Panel } from "@/components/ui/panel";
import { Rows } from "@/components/ui/rows";
import { useRecordQueries } from "../api/records";
import { insights } from "../insights";

export function InsightsPanel({ limit }: { limit?: number }) {
  return (
    <Panel title="Insights" action={<Sparkles className="size-4 text-brand" />}>
      <Loaded queries={useRecordQueries()}>
        {(records) => (
          <Rows empty="Nothing needs your attention.">
            {insights(records)
              .slice(0, limit)
              .map(({ text, link }) => (
                <li key={text} className="py-3 text-sm first:pt-0 last:pb-0">
                  {text}
                  <Link
                    to={link.to}
                    className="link mt-0.5 block truncate text-xs leading-6"
                  >
                    {link.label}
                  </Link>
                </li>
              ))}
          </Rows>
        )}
      </Loaded>
    </Panel>
  );
}
