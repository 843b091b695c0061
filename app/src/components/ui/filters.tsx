/** Controls that narrow a list as they change. */
import { clsx } from "clsx";
import { Search } from "lucide-react";
import type { ReactNode } from "react";
import { keysOf } from "@/config/labels";

export function FilterBar({ children }: { children: ReactNode }) {
  return <div className="flex flex-wrap items-center gap-3">{children}</div>;
}

export function SearchBox({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange: (value: string) => void;
}) {
  return (
    <div className="relative w-full sm:w-72">
      <Search className="absolute top-3 left-3 size-4 text-muted" />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        className="control pl-9"
        value={value}
        onChange={(event) => {
          onChange(event.target.value);
        }}
      />
    </div>
  );
}

export function Options({
  options,
  blank,
}: {
  options: Record<string, string>;
  blank?: string;
}) {
  return (
    <>
      {blank !== undefined && <option value="">{blank}</option>}
      {Object.entries(options).map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </>
  );
}

type ChoiceProps<Key extends string> = {
  label: string;
  options: Record<Key, string>;
  value: Key;
  onChange: (value: Key) => void;
};

export function Choice<Key extends string>({
  label,
  options,
  value,
  onChange,
  className = "sm:w-52",
}: ChoiceProps<Key> & { className?: string }) {
  return (
    <select
      aria-label={label}
      className={clsx("control", className)}
      value={value}
      onChange={(event) => {
        onChange(event.target.value as Key);
      }}
    >
      <Options options={options} />
    </select>
  );
}

export function Segments<Key extends string>({
  label,
  options,
  value,
  onChange,
}: ChoiceProps<Key>) {
  return (
    <div
      role="group"
      aria-label={label}
      className="inline-flex max-w-full flex-wrap gap-1 rounded-xl border bg-surface p-1"
    >
      {keysOf(options).map((key) => (
        <button
          key={key}
          type="button"
          aria-pressed={key === value}
          onClick={() => {
            onChange(key);
          }}
          className="h-8 grow rounded-lg px-3 text-sm font-medium text-muted hover:text-ink aria-pressed:bg-line aria-pressed:text-ink"
        >
          {options[key]}
        </button>
      ))}
    </div>
  );
}
