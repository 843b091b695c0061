/** One filling-in of a form, however many times it is sent. */
export type Attempt = {
  /** The id of the row that it adds, so that sending it again adds no second one. */
  id: string;
  /** For an edit, the record as it was when the form opened. */
  opened: Record<string, unknown>;
};

/** A random UUID. crypto.randomUUID is missing on plain HTTP, as when a demo is shown over a LAN. */
export function newId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  )
    .join("")
    .replace(/(.{8})(.{4}).(.{3}).(.{3})/, "$1-$2-4$3-8$4-");
}
