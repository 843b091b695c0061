/** The plan choice that this browser remembers. The dashboard opens only once there is one. */
const KEY = "selectedPlan";

export function selectedPlan(): string | null {
  return localStorage.getItem(KEY);
}

export function rememberPlan(id: string): void {
  localStorage.setItem(KEY, id);
}
