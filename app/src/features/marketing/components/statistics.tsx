import { Badge } from "@/components/ui/badge";
import { Section } from "./section";

const figures = {
  "Properties Listed": "50,000+",
  Customers: "15,000+",
  "Property Managed": "₹2,500 Cr+",
  Cities: "25+",
};
const partners = [
  "Neelgiri Homes",
  "Kaveri Trust Finance",
  "Ashvattha Legal",
  "Sandstone Builders",
  "Dhruva Assurance",
];

export function Statistics() {
  return (
    <Section
      eyebrow={<Badge tone="brand">Beta</Badge>}
      title="Growing across India"
    >
      <dl className="card grid grid-cols-2 gap-y-8 py-10 text-center lg:grid-cols-4 lg:divide-x">
        {Object.entries(figures).map(([label, figure]) => (
          <div key={label} className="flex flex-col-reverse gap-1">
            <dt className="text-sm text-muted">{label}</dt>
            <dd className="text-2xl font-semibold tracking-tight sm:text-4xl">
              {figure}
            </dd>
          </div>
        ))}
      </dl>
      <ul
        aria-label="Partners"
        className="mt-8 flex flex-wrap justify-center gap-x-12 gap-y-3 font-display text-lg text-muted"
      >
        {partners.map((partner) => (
          <li key={partner}>{partner}</li>
        ))}
      </ul>
    </Section>
  );
}
