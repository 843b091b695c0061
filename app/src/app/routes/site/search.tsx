import { SearchX } from "lucide-react";
import { Link, useSearchParams } from "react-router";
import { SitePage } from "@/components/layouts/page";
import { PropertyCard } from "@/components/property-card";
import { Empty } from "@/components/ui/empty";
import { Loaded } from "@/components/ui/loaded";
import { Pager } from "@/components/ui/pager";
import { PAGE_SIZE, useListings } from "@/features/listings/api/listings";
import { AskingPrice } from "@/features/listings/components/asking-price";
import { SearchForm } from "@/features/listings/components/search-form";
import { count } from "@/lib/wording";

export default function Search() {
  const [params, setParams] = useSearchParams();
  return (
    <SitePage
      title="Find a property"
      description="Homes, offices and land, listed by their owners and agents."
    >
      <div className="grid grid-cols-1 gap-6 lg:grid-cols-[15rem_minmax(0,1fr)]">
        <SearchForm
          key={params.toString()}
          params={params}
          onSearch={setParams}
        />
        <div className="space-y-4">
          <Loaded queries={{ found: useListings(params) }}>
            {({ found: { listings, total, page } }) => (
              <>
                <p className="flex justify-between text-sm text-muted">
                  <span>
                    {count(total, "property", "properties")} found
                    {params.has("agent") &&
                      listings[0]?.agent_id &&
                      `, listed by ${listings[0].listed_by}`}
                  </span>
                  {params.size > 0 && (
                    <Link to="/search" className="link">
                      Clear filters
                    </Link>
                  )}
                </p>
                {listings.length === 0 && (
                  <Empty icon={SearchX} title="No listings match">
                    Try another place or a higher price.
                  </Empty>
                )}
                <ul
                  aria-label="Listings"
                  className="grid grid-cols-1 gap-4 sm:grid-cols-2 xl:grid-cols-3"
                >
                  {listings.map((listing) => (
                    <PropertyCard
                      key={listing.id}
                      property={listing}
                      photo={listing.photo_paths[0]}
                      to={`/property-details/${listing.id}`}
                    >
                      <AskingPrice listing={listing} />
                    </PropertyCard>
                  ))}
                </ul>
                <Pager
                  page={page}
                  pageSize={PAGE_SIZE}
                  total={total}
                  onChange={(page) => {
                    setParams({
                      ...Object.fromEntries(params),
                      page: String(page),
                    });
                  }}
                />
              </>
            )}
          </Loaded>
        </div>
      </div>
    </SitePage>
  );
}
