import { Link } from "react-router";
import type { Feature } from "../content/features";

export function FeatureCards({ features }: { features: Feature[] }) {
  return (
    <ul className="grid grid-cols-1 gap-4 sm:grid-cols-2 lg:grid-cols-3">
      {features.map(({ slug, title, summary, icon: Icon }) => (
        <li
          key={slug}
          className="card relative p-6 transition hover:border-brand/50"
        >
          <span className="inline-block rounded-xl bg-brand/12 p-2.5">
            <Icon className="size-5 text-brand" />
          </span>
          <h3 className="mt-3 font-semibold">
            <Link
              to={`/features/${slug}`}
              className="after:absolute after:inset-0"
            >
              {title}
            </Link>
          </h3>
          <p className="mt-1.5 text-sm text-muted">{summary}</p>
        </li>
      ))}
    </ul>
  );
}
