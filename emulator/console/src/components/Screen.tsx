import type { ReactNode } from "react";

interface Props {
  title: string;
  tools?: ReactNode;
  /** A list to choose from, beside the content. */
  list?: ReactNode;
  children: ReactNode;
}

export function Screen({ title, tools, list, children }: Props): ReactNode {
  return (
    <>
      <div className="toolbar heading">
        <h1>{title}</h1>
        {tools}
      </div>
      <div className="panes">
        {list && (
          <nav className="list" aria-label={title}>
            {list}
          </nav>
        )}
        <div className="content">{children}</div>
      </div>
    </>
  );
}

export function ListItem({
  href,
  current,
  title,
  children,
}: {
  href: string;
  current: boolean;
  title: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <a href={href} aria-current={current ? "true" : undefined}>
      <span>{title}</span> {children && <small>{children}</small>}
    </a>
  );
}

export function Search({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange: (value: string) => void;
}): ReactNode {
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={value}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}
