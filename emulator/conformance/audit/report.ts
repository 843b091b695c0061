/** The parts of an audit's JSON that the tests read. */
export interface Report {
  findings: Finding[];
  untried: { object: string; reason: string }[];
  grid: Record<string, unknown>[];
  notes: string[];
}

export interface Finding {
  id: string;
  kind: string;
  severity: "hole" | "public";
  user: string | null;
  call: string;
  accepted: boolean;
}

export function holesIn({ findings }: Report): Finding[] {
  return findings.filter(({ severity }) => severity === "hole");
}
