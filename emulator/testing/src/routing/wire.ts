// The little of Postgres's protocol that routing needs.
const PROTOCOL_3 = 3;
const MAIN = "\0database\0postgres\0";

/** A statement that changes a setting for the rest of the connection. */
export const SETTING =
  /^\s*(set\s+(?!local|transaction|constraints)|reset\s|select set_config\([^;]*false\))[^;]*;?\s*$/i;

export function isStartup(data: Buffer): boolean {
  return (
    data.length > 8 &&
    data.readUInt32BE(0) === data.length &&
    data.readUInt16BE(4) === PROTOCOL_3
  );
}

export function asksForMain(startup: Buffer): boolean {
  return startup.includes(MAIN);
}

/** A startup message that asks for a sandbox in place of the main database. */
export function redirect(startup: Buffer, sandbox: string): Buffer {
  const text = startup.toString("latin1");
  const moved = Buffer.from(
    text.replace(MAIN, () => `\0database\0${sandbox}\0`),
    "latin1",
  );
  moved.writeUInt32BE(moved.length, 0);
  return moved;
}
