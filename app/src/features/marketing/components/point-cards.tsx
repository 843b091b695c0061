export function PointCards({ points }: { points: Record<string, string> }) {
  return (
    <ol className="grid grid-cols-1 gap-4 md:grid-cols-3">
      {Object.entries(points).map(([title, text], index) => (
        <li key={title} className="card p-6">
          <p aria-hidden className="font-display text-3xl text-brand">
            0{index + 1}
          </p>
          <h2 className="mt-4 text-lg font-semibold">{title}</h2>
          <p className="mt-2 text-muted">{text}</p>
        </li>
      ))}
    </ol>
  );
}
