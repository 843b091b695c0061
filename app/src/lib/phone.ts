/** A typed number in E.164 form. Ten digits with no country code are taken as Indian. */
export function parsePhone(text: string): string | null {
  const compact = text.replace(/[\s()-]/g, "");
  if (/^\+[1-9]\d{7,14}$/.test(compact)) return compact;
  const national = /^(?:0|91)?([1-9]\d{9})$/.exec(compact)?.[1];
  return national ? `+91${national}` : null;
}
