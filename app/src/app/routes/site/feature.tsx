import { useParams } from "react-router";
import { SitePage } from "@/components/layouts/page";
import { ButtonLink } from "@/components/ui/button";
import { FeatureCards } from "@/features/marketing/components/feature-cards";
import { PointCards } from "@/features/marketing/components/point-cards";
import { features } from "@/features/marketing/content/features";
import NotFound from "./not-found";

export default function Feature() {
  const { slug } = useParams();
  const index = features.findIndex((feature) => feature.slug === slug);
  const feature = features[index];
  if (!feature) return <NotFound />;

  return (
    <SitePage
      eyebrow="Features"
      title={feature.title}
      description={feature.summary}
    >
      <div className="flex flex-wrap gap-3">
        <ButtonLink to={feature.opens.to} size="large">
          {feature.opens.label}
        </ButtonLink>
        <ButtonLink to="/pricing" size="large" variant="secondary">
          See plans
        </ButtonLink>
      </div>
      <PointCards points={feature.points} />
      <h2 className="pt-8 font-display text-3xl font-medium">More in Aangan</h2>
      <FeatureCards
        features={[...features, ...features].slice(index + 1, index + 4)}
      />
    </SitePage>
  );
}
