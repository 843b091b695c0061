import { Badge } from "@/components/ui/badge";
import { listingKinds } from "@/config/labels";
import { rupees, shortRupees } from "@/lib/money";
import type { Listing } from "../api/listings";

export function AskingPrice({
  listing: { listed_for, asking_price },
}: {
  listing: Listing;
}) {
  return (
    <>
      {listed_for === "rent" ? (
        <span>
          {rupees(asking_price)}
          <span className="text-xs font-normal text-muted"> /month</span>
        </span>
      ) : (
        <span>{shortRupees(asking_price)}</span>
      )}
      <Badge tone={listed_for === "rent" ? "info" : "brand"}>
        {listingKinds[listed_for]}
      </Badge>
    </>
  );
}
