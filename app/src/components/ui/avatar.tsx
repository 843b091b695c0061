import { clsx } from "clsx";
import { publicUrl } from "@/lib/storage";
import { initials } from "@/lib/wording";

export function Avatar({
  name,
  path,
  large = false,
}: {
  name: string;
  path?: string | null;
  large?: boolean;
}) {
  const shape = clsx(
    "shrink-0 rounded-full",
    large ? "size-16 text-xl" : "size-9 text-xs",
  );
  if (path)
    return (
      <img
        src={publicUrl("avatars", path)}
        alt={`Photo of ${name}`}
        className={clsx(shape, "object-cover")}
      />
    );
  return (
    <span
      className={clsx(
        shape,
        "grid place-items-center bg-brand/15 font-semibold text-brand",
      )}
    >
      {initials(name)}
    </span>
  );
}
