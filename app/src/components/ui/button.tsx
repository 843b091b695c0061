import { clsx } from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { Link, type LinkProps } from "react-router";

const variants = {
  primary: "bg-brand text-on-brand hover:brightness-110",
  secondary: "border border-edge bg-raised text-ink hover:bg-line",
  ghost: "text-muted hover:bg-raised hover:text-ink",
  danger: "bg-bad text-canvas hover:brightness-110",
};

const sizes = {
  small: "h-8 px-3 text-xs",
  medium: "h-10 px-4 text-sm",
  large: "h-12 px-6",
  icon: "size-9",
};

type Look = {
  variant?: keyof typeof variants;
  size?: keyof typeof sizes;
  icon?: LucideIcon;
};

function classes(
  { variant = "primary", size = "medium" }: Look,
  extra?: string,
): string {
  return clsx(
    "inline-flex shrink-0 items-center justify-center gap-2 rounded-lg font-semibold whitespace-nowrap transition disabled:opacity-50",
    variants[variant],
    sizes[size],
    extra,
  );
}

/** The second click of a double click is dropped: by then another row's button may be under the pointer. */
export function Button({
  variant,
  size,
  icon: Icon,
  className,
  children,
  repeatable,
  onClick,
  ...props
}: Look & ComponentProps<"button"> & { repeatable?: boolean }) {
  return (
    <button
      type="button"
      className={classes({ variant, size }, className)}
      onClick={(event) => {
        if (event.detail > 1 && !repeatable) event.preventDefault();
        else onClick?.(event);
      }}
      {...props}
    >
      {Icon && <Icon className="size-4" />}
      {children}
    </button>
  );
}

export function ButtonLink({
  variant,
  size,
  icon: Icon,
  className,
  children,
  ...props
}: Look & LinkProps) {
  return (
    <Link className={classes({ variant, size }, className)} {...props}>
      {Icon && <Icon className="size-4" />}
      {children}
    </Link>
  );
}

export function IconButton({
  label,
  ...props
}: { label: string; icon: LucideIcon } & ComponentProps<typeof Button>) {
  return (
    <Button
      variant="ghost"
      size="icon"
      aria-label={label}
      title={label}
      {...props}
    />
  );
}
