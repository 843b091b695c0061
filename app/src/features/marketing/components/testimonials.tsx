import { Star } from "lucide-react";
import placeholder from "@/assets/person.svg";
import { Spinner } from "@/components/ui/spinner";
import type { Tables } from "@/lib/database.types";
import { joinParts } from "@/lib/wording";
import { useTestimonials } from "../api/testimonials";
import { Section } from "./section";

const SHOWN = 3;

function Testimonial({
  name,
  role,
  testimonial,
  rating,
  image,
  properties,
  location,
}: Tables<"testimonials">) {
  return (
    <figure className="card flex flex-col gap-4 p-6">
      <div
        role="img"
        aria-label={`${String(rating)} out of 5 stars`}
        className="flex gap-1"
      >
        {Array.from({ length: rating }, (_, star) => (
          <Star key={star} className="size-4 fill-brand text-brand" />
        ))}
      </div>
      <blockquote className="flex-1">{testimonial}</blockquote>
      <figcaption className="flex items-center gap-3">
        <img
          src={image ?? placeholder}
          alt=""
          className="size-11 rounded-full object-cover"
        />
        <div className="min-w-0">
          <p className="text-sm font-semibold">{name}</p>
          <p className="text-xs text-muted">
            {joinParts([role, properties, location])}
          </p>
        </div>
      </figcaption>
    </figure>
  );
}

export function Testimonials() {
  const { data, isPending, isError } = useTestimonials();
  return (
    <Section eyebrow="Testimonials" title="What our customers say">
      {isPending && <Spinner label="Loading testimonials..." />}
      {isError && !data && (
        <p role="alert" className="py-10 text-center text-muted">
          Unable to load testimonials at this time.
        </p>
      )}
      {data?.length === 0 && (
        <p className="py-10 text-center text-muted">No testimonials yet.</p>
      )}
      <div className="grid grid-cols-1 gap-4 md:grid-cols-3">
        {data?.slice(0, SHOWN).map((row) => (
          <Testimonial key={row.id} {...row} />
        ))}
      </div>
    </Section>
  );
}
