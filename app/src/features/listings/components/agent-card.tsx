import { Phone } from "lucide-react";
import { Avatar } from "@/components/ui/avatar";
import { ButtonLink } from "@/components/ui/button";
import { Facts } from "@/components/ui/facts";
import { userTypes } from "@/config/labels";
import { count } from "@/lib/wording";
import type { Agent } from "../api/agents";

export function AgentCard({ agent }: { agent: Agent }) {
  return (
    <li className="card flex flex-col gap-5 p-6">
      <div className="flex items-center gap-4">
        <Avatar name={agent.full_name} path={agent.avatar_path} large />
        <div className="min-w-0">
          <h2 className="text-lg font-semibold">{agent.full_name}</h2>
          <p className="text-sm text-muted">{userTypes[agent.user_type]}</p>
        </div>
      </div>
      <p className="flex-1 text-sm text-muted">{agent.bio}</p>
      <Facts
        facts={{
          Firm: agent.company,
          City: agent.city,
          RERA: agent.rera_number,
        }}
      />
      <div className="flex gap-2">
        <ButtonLink
          to={`/search?agent=${agent.id}`}
          variant="secondary"
          className="flex-1"
        >
          See {count(agent.listing_count, "listing")}
        </ButtonLink>
        {agent.phone && (
          <ButtonLink
            to={`tel:${agent.phone.replace(/[^\d+]/g, "")}`}
            variant="secondary"
            icon={Phone}
          >
            Call
          </ButtonLink>
        )}
      </div>
    </li>
  );
}
