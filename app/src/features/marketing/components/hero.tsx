import { Star } from "lucide-react";
import villa from "@/assets/villa.webp";
import { Badge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { StaggeredList } from "./staggered-list";

export function Hero() {
  return (
    <div className="glow">
      <div className="page-width grid grid-cols-1 items-center gap-12 py-14 sm:py-24 lg:grid-cols-2">
        <div className="space-y-7">
          <p className="eyebrow">Real estate portfolio management for India</p>
          <h1 className="font-display text-5xl leading-[1.05] font-medium tracking-tight sm:text-7xl">
            Own. Analyze. <span className="text-brand">Optimize.</span>
          </h1>
          <p className="text-lg text-muted">
            Every property, tenant and rupee in one place, whether you live down
            the road or across the world.
          </p>
          <StaggeredList
            items={[
              "Know who has paid, and who has not",
              "See the true yield of each property",
              "Never miss a renewal or a tax date",
            ]}
          />
          <div className="flex flex-wrap gap-3">
            <ButtonLink to="/signup" size="large">
              Start Free Trial
            </ButtonLink>
            <ButtonLink to="/search" size="large" variant="secondary">
              Browse listings
            </ButtonLink>
          </div>
          <p className="flex flex-wrap items-center gap-x-5 gap-y-1 text-sm text-muted">
            <span className="flex items-center gap-1.5">
              <Star className="size-4 fill-brand text-brand" />
              4.9/5 satisfaction
            </span>
            <span>Join 15,000+ Happy Customers</span>
          </p>
        </div>
        <div className="relative">
          <img
            src={villa}
            alt=""
            className="aspect-square w-full rounded-t-[50%] rounded-b-3xl border object-cover"
          />
          <div className="card absolute inset-x-4 -bottom-6 flex items-center justify-between gap-4 p-4 shadow-2xl sm:right-auto sm:-left-6 sm:w-80">
            <div>
              <p className="text-xs text-muted">Palm Grove Villa, Bengaluru</p>
              <p className="text-xl font-semibold">₹1,10,000</p>
            </div>
            <Badge tone="good">Rent received</Badge>
          </div>
        </div>
      </div>
    </div>
  );
}
