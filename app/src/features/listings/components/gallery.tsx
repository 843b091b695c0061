import { useState } from "react";
import { PropertyPhoto } from "@/components/property-card";

export function Gallery({ name, paths }: { name: string; paths: string[] }) {
  const [shown, setShown] = useState(0);
  return (
    <div className="space-y-3">
      <div className="card overflow-hidden">
        <PropertyPhoto
          path={paths[shown]}
          alt={`${name}, photo ${String(shown + 1)}`}
        />
      </div>
      {paths.length > 1 && (
        <div className="flex flex-wrap gap-3">
          {paths.map((path, index) => (
            <button
              key={path}
              type="button"
              aria-label={`Show photo ${String(index + 1)}`}
              aria-pressed={index === shown}
              onClick={() => {
                setShown(index);
              }}
              className="w-24 overflow-hidden rounded-lg border-2 aria-pressed:border-brand"
            >
              <PropertyPhoto path={path} />
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
