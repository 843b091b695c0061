import type { FormEvent, ReactNode } from "react";

export function Panel({
  title,
  about,
  children,
}: {
  title: string;
  about: string;
  children: ReactNode;
}): ReactNode {
  return (
    <section className="panel" aria-label={title}>
      <h2>{title}</h2>
      <p className="muted">{about}</p>
      {children}
    </section>
  );
}

/** A row of inputs. `onSubmit` gets a way to read each by its name. */
export function PanelForm({
  onSubmit,
  children,
}: {
  onSubmit: (field: (name: string) => string) => void;
  children: ReactNode;
}): ReactNode {
  const submit = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const data = new FormData(event.currentTarget);
    onSubmit((name) => String(data.get(name) ?? "").trim());
  };
  return (
    <form className="toolbar bottom" onSubmit={submit}>
      {children}
    </form>
  );
}
