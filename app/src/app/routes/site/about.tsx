import { SitePage } from "@/components/layouts/page";
import { FeatureCards } from "@/features/marketing/components/feature-cards";
import { PointCards } from "@/features/marketing/components/point-cards";
import { features } from "@/features/marketing/content/features";

const beliefs = {
  "Built for India":
    "Lakh and crore, the April-to-March year, 11-month agreements and tax deducted from rent are where we start.",
  "Figures you can check":
    "Every total comes from records that you can open, and every rate behind an estimate can be edited.",
  "Room for everyone":
    "Owners, agents, managers and tenants work from the same facts, and each sees only their part.",
};

export default function About() {
  return (
    <SitePage
      eyebrow="About"
      title="One courtyard for all your properties"
      description="An aangan is the courtyard that every room of a house opens on to. We built the same for a portfolio: one place from which you can see it all."
    >
      <PointCards points={beliefs} />
      <h2 className="pt-8 font-display text-3xl font-medium">
        What Aangan does
      </h2>
      <FeatureCards features={features} />
    </SitePage>
  );
}
