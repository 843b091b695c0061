import { useState, type ReactNode } from "react";
import { Link } from "react-router";
import { Button } from "./button";

/** A short list inside a panel. */
export function Rows({
  empty,
  children,
}: {
  empty: string;
  children: ReactNode[];
}) {
  if (children.length === 0)
    return <p className="py-4 text-sm text-muted">{empty}</p>;
  return <ul className="divide-y">{children}</ul>;
}

const RECENT = 6;

/** The first few of a long list, and the rest on request. */
export function RecentRows({
  empty,
  atLeast = 0,
  children,
}: Parameters<typeof Rows>[0] & { atLeast?: number }) {
  const [all, setAll] = useState(false);
  const shown = all ? children : children.slice(0, Math.max(RECENT, atLeast));
  return (
    <>
      <Rows empty={empty}>{shown}</Rows>
      {shown.length < children.length && (
        <Button
          variant="ghost"
          size="small"
          className="w-full"
          onClick={() => {
            setAll(true);
          }}
        >
          Show all {children.length}
        </Button>
      )}
    </>
  );
}

/** A name, linked if `to` is given, over a line of detail. */
export function Titled({
  title,
  detail,
  to,
}: {
  title: string;
  detail?: ReactNode;
  to?: string;
}) {
  return (
    <div className="min-w-0 text-sm">
      {to ? (
        <Link to={to} className="font-medium hover:text-brand">
          {title}
        </Link>
      ) : (
        <p className="font-medium">{title}</p>
      )}
      {detail && <p className="mt-0.5 text-xs text-muted">{detail}</p>}
    </div>
  );
}

export function Row({
  children,
  ...titled
}: Parameters<typeof Titled>[0] & { children?: ReactNode }) {
  return (
    <li className="flex items-center justify-between gap-3 py-3 first:pt-0 last:pb-0">
      <Titled {...titled} />
      <div className="flex shrink-0 items-center gap-2 text-sm font-medium">
        {children}
      </div>
    </li>
  );
}
