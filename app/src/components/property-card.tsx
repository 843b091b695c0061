import { Building2, MapPin } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { propertyTypes } from "@/config/labels";
import type { Tables } from "@/lib/database.types";
import { publicUrl } from "@/lib/storage";
import { joinParts, sizeOf } from "@/lib/wording";

export function PropertyPhoto({
  path,
  alt = "",
}: {
  path?: string | null;
  alt?: string;
}) {
  if (!path)
    return (
      <div className="grid aspect-3/2 w-full place-items-center bg-raised">
        <Building2 className="size-10 text-edge" />
      </div>
    );
  return (
    <img
      src={publicUrl("property-photos", path)}
      alt={alt}
      loading="lazy"
      className="aspect-3/2 w-full bg-raised object-cover"
    />
  );
}

type Props = {
  property: Pick<
    Tables<"properties">,
    "name" | "property_type" | "locality" | "city" | "bedrooms" | "area_sqft"
  >;
  photo?: string | null;
  to: string;
  /** The card's last line: a price and a status. */
  children: ReactNode;
};

export function PropertyCard({ property, photo, to, children }: Props) {
  return (
    <li className="card relative flex flex-col overflow-hidden transition hover:border-edge">
      <PropertyPhoto path={photo} />
      <div className="flex flex-1 flex-col gap-1 p-4">
        <h2 className="font-semibold">
          <Link to={to} className="after:absolute after:inset-0">
            {property.name}
          </Link>
        </h2>
        <p className="flex items-center gap-1.5 text-sm text-muted">
          <MapPin className="size-3.5 shrink-0" />
          {joinParts([property.locality, property.city], ", ")}
        </p>
        <p className="mb-3 text-xs text-muted">
          {joinParts([propertyTypes[property.property_type], sizeOf(property)])}
        </p>
        <div className="mt-auto flex flex-wrap items-center justify-between gap-2 border-t pt-3 font-semibold">
          {children}
        </div>
      </div>
    </li>
  );
}
