import { SitePage } from "@/components/layouts/page";

export function PolicyPage({
  title,
  clauses,
}: {
  title: string;
  clauses: Record<string, string>;
}) {
  return (
    <SitePage eyebrow="Legal" title={title}>
      <div className="max-w-3xl space-y-8">
        {Object.entries(clauses).map(([heading, text]) => (
          <section key={heading}>
            <h2 className="text-lg font-semibold">{heading}</h2>
            <p className="mt-2 leading-relaxed text-muted">{text}</p>
          </section>
        ))}
      </div>
    </SitePage>
  );
}
