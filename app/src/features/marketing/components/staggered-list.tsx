import { CircleCheck } from "lucide-react";

const STAGGER_MS = 800;

/** Bullets that appear one by one. They hold their places meanwhile, so nothing below them moves. */
export function StaggeredList({ items }: { items: string[] }) {
  return (
    <ul className="space-y-3">
      {items.map((item, index) => (
        <li
          key={item}
          className="flex gap-3 motion-safe:animate-rise"
          style={{ animationDelay: `${String(index * STAGGER_MS)}ms` }}
        >
          <CircleCheck className="mt-0.5 size-5 shrink-0 text-good" />
          {item}
        </li>
      ))}
    </ul>
  );
}
