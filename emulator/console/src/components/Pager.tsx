import type { ReactNode } from "react";

export const PAGE_SIZE = 50;

export function Pager({
  page,
  total,
  onChange,
}: {
  page: number;
  total: number;
  onChange: (page: number) => void;
}): ReactNode {
  const [first, last] = [
    page * PAGE_SIZE + 1,
    Math.min((page + 1) * PAGE_SIZE, total),
  ];
  return (
    <div className="toolbar end">
      <span className="muted" role="status">
        {first <= last
          ? `${first} to ${last} of ${total.toLocaleString()}`
          : "No rows"}
      </span>
      <button disabled={page === 0} onClick={() => onChange(page - 1)}>
        Previous
      </button>
      <button disabled={last >= total} onClick={() => onChange(page + 1)}>
        Next
      </button>
    </div>
  );
}
