import { SearchX } from "lucide-react";
import { useState } from "react";
import { SitePage } from "@/components/layouts/page";
import { Empty } from "@/components/ui/empty";
import { SearchBox } from "@/components/ui/filters";
import { Loaded } from "@/components/ui/loaded";
import { useAgents } from "@/features/listings/api/agents";
import { AgentCard } from "@/features/listings/components/agent-card";
import { matches } from "@/lib/wording";

export default function Agents() {
  const [search, setSearch] = useState("");
  return (
    <SitePage
      title="Find an agent"
      description="Agents and agencies who list on Aangan."
    >
      <SearchBox
        label="Search by name or city"
        value={search}
        onChange={setSearch}
      />
      <Loaded queries={{ agents: useAgents() }}>
        {({ agents }) => {
          const shown = agents.filter((agent) =>
            matches(search, [agent.full_name, agent.company, agent.city]),
          );
          if (shown.length === 0)
            return <Empty icon={SearchX} title="No agents found" />;
          return (
            <ul
              aria-label="Agents"
              className="grid grid-cols-1 gap-4 md:grid-cols-2 lg:grid-cols-3"
            >
              {shown.map((agent) => (
                <AgentCard key={agent.id} agent={agent} />
              ))}
            </ul>
          );
        }}
      </Loaded>
    </SitePage>
  );
}
