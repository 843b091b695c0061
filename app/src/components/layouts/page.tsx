/** The frames of a page: its title in the tab, its one h1, and its content. */
import { ArrowLeft } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";

type Props = { title: string; description?: string; children?: ReactNode };

export function TabTitle({ title }: { title: string }) {
  return <title>{`${title} · Aangan`}</title>;
}

/** A signed-in page. */
export function Page({
  title,
  description,
  back,
  actions,
  children,
}: Props & { back?: { to: string; label: string }; actions?: ReactNode }) {
  return (
    <div className="space-y-6">
      <TabTitle title={title} />
      <div className="flex flex-wrap items-end justify-between gap-4">
        <div className="min-w-0">
          {back && (
            <Link
              to={back.to}
              className="mb-2 inline-flex items-center gap-1.5 text-sm text-muted hover:text-ink"
            >
              <ArrowLeft className="size-4" />
              {back.label}
            </Link>
          )}
          <h1 className="font-display text-3xl font-medium tracking-tight">
            {title}
          </h1>
          {description && (
            <p className="mt-1 text-sm text-muted">{description}</p>
          )}
        </div>
        {actions && (
          <div className="flex flex-wrap items-center gap-2">{actions}</div>
        )}
      </div>
      {children}
    </div>
  );
}

/** A public page. */
export function SitePage({
  eyebrow,
  title,
  description,
  children,
}: Props & { eyebrow?: string }) {
  return (
    <div className="glow">
      <TabTitle title={title} />
      <div className="page-width space-y-8 py-12 sm:py-16">
        <div className="max-w-3xl space-y-3">
          {eyebrow && <p className="eyebrow">{eyebrow}</p>}
          <h1 className="font-display text-4xl font-medium tracking-tight sm:text-5xl">
            {title}
          </h1>
          {description && <p className="text-lg text-muted">{description}</p>}
        </div>
        {children}
      </div>
    </div>
  );
}

/** A single centred card, as for signing in. */
export function CardPage({ title, description, children }: Props) {
  return (
    <div className="glow grid min-h-[calc(100dvh-4rem)] grid-cols-1 place-items-center px-4 py-12">
      <TabTitle title={title} />
      <div className="card w-full max-w-md space-y-5 p-6 shadow-2xl sm:p-8">
        <div>
          <h1 className="font-display text-3xl font-medium tracking-tight">
            {title}
          </h1>
          {description && (
            <p className="mt-1.5 text-sm text-muted">{description}</p>
          )}
        </div>
        {children}
      </div>
    </div>
  );
}
