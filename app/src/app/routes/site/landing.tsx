import { TabTitle } from "@/components/layouts/page";
import { DashboardPreview } from "@/features/marketing/components/dashboard-preview";
import { Faq } from "@/features/marketing/components/faq";
import { FeatureCards } from "@/features/marketing/components/feature-cards";
import { Hero } from "@/features/marketing/components/hero";
import { Section } from "@/features/marketing/components/section";
import { Statistics } from "@/features/marketing/components/statistics";
import { TenantPreview } from "@/features/marketing/components/tenant-preview";
import { Testimonials } from "@/features/marketing/components/testimonials";
import { features } from "@/features/marketing/content/features";

export default function Landing() {
  return (
    <>
      <TabTitle title="Own. Analyze. Optimize." />
      <Hero />
      <DashboardPreview />
      <TenantPreview />
      <Section eyebrow="Features" title="Everything a landlord keeps track of">
        <FeatureCards features={features.slice(0, 6)} />
      </Section>
      <Statistics />
      <Testimonials />
      <Faq />
    </>
  );
}
