import { count } from "@/lib/wording";
import { Notice } from "./ui/notice";

/** The rows of an imported file that could not be read. */
export function RowProblems({
  problems,
}: {
  problems: { row: number; message: string }[];
}) {
  if (problems.length === 0) return null;
  return (
    <Notice kind="error">
      <p className="font-semibold">
        {count(problems.length, "row")} will be left out
      </p>
      <ul className="mt-2 space-y-1">
        {problems.map(({ row, message }) => (
          <li key={row}>
            Row {row}: {message}
          </li>
        ))}
      </ul>
    </Notice>
  );
}
