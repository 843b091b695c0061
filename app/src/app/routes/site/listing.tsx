import { SearchX } from "lucide-react";
import { useParams } from "react-router";
import { SitePage } from "@/components/layouts/page";
import { MessageForm } from "@/components/message-form";
import { ButtonLink } from "@/components/ui/button";
import { Empty } from "@/components/ui/empty";
import { Facts } from "@/components/ui/facts";
import { Loaded } from "@/components/ui/loaded";
import { Panel } from "@/components/ui/panel";
import { propertyTypes, userTypes } from "@/config/labels";
import {
  sendEnquiry,
  useListing,
  type Listing,
} from "@/features/listings/api/listings";
import { AskingPrice } from "@/features/listings/components/asking-price";
import { Gallery } from "@/features/listings/components/gallery";
import { joinParts, sizeOf } from "@/lib/wording";

function Details({ listing }: { listing: Listing }) {
  return (
    <div className="grid grid-cols-1 items-start gap-6 lg:grid-cols-[minmax(0,1fr)_22rem]">
      <div className="space-y-6">
        <Gallery name={listing.name} paths={listing.photo_paths} />
        {listing.description && (
          <Panel title="About this property">
            <p className="leading-relaxed whitespace-pre-line text-muted">
              {listing.description}
            </p>
          </Panel>
        )}
      </div>
      <div className="space-y-6">
        <div className="card space-y-5 p-5">
          <p className="flex items-center justify-between text-3xl font-semibold">
            <AskingPrice listing={listing} />
          </p>
          <Facts
            facts={{
              Type: propertyTypes[listing.property_type],
              Size: sizeOf(listing),
              [userTypes[listing.lister_type]]: listing.listed_by,
            }}
          />
        </div>
        <Panel title="Enquire">
          <MessageForm
            narrow
            submitLabel="Send enquiry"
            done="Enquiry sent"
            send={(message) =>
              sendEnquiry({ ...message, property_id: listing.id })
            }
          />
        </Panel>
      </div>
    </div>
  );
}

export default function ListingRoute() {
  const listing = useListing(useParams().id ?? "");
  const { data } = listing;
  return (
    <SitePage
      title={data?.name ?? "Property details"}
      description={joinParts([data?.locality, data?.city, data?.state], ", ")}
    >
      <Loaded queries={{ listing }}>
        {({ listing }) =>
          listing ? (
            <Details listing={listing} />
          ) : (
            <Empty
              icon={SearchX}
              title="This property is not listed"
              action={<ButtonLink to="/search">Browse listings</ButtonLink>}
            >
              It may have been let, sold or withdrawn.
            </Empty>
          )
        }
      </Loaded>
    </SitePage>
  );
}
