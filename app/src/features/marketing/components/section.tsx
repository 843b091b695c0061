import { useId, type ReactNode } from "react";

export function Section({
  eyebrow,
  title,
  children,
}: {
  eyebrow: ReactNode;
  title: string;
  children: ReactNode;
}) {
  const id = useId();
  return (
    <section aria-labelledby={id} className="page-width py-14 sm:py-20">
      <div className="mx-auto mb-10 max-w-2xl space-y-3 text-center">
        <p className="eyebrow">{eyebrow}</p>
        <h2
          id={id}
          className="font-display text-3xl font-medium tracking-tight text-balance sm:text-4xl"
        >
          {title}
        </h2>
      </div>
      {children}
    </section>
  );
}
