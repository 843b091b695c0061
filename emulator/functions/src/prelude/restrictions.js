// Takes from a function what Supabase's edge runtime does not give it.
/* global Deno */

const NEVER = `chdir chmod chmodSync chown chownSync copyFile copyFileSync createSync link linkSync
  openSync readLink readLinkSync rename renameSync symlink symlinkSync truncate truncateSync utime
  utimeSync`;
const WHILE_LOADING = `lstatSync makeTempDirSync makeTempFileSync mkdirSync readDirSync removeSync
  statSync writeFileSync writeTextFileSync`;
const WITHOUT_EFFECT = "addSignalListener exit kill removeSignalListener";
const ABSENT =
  "dlopen listenTls run spawn spawnAndWait spawnAndWaitSync watchFs";

let isLoaded = false;
globalThis.addEventListener("load", () => (isLoaded = true));

function replace(names, make) {
  for (const name of names.split(/\s+/)) {
    const value = make(name, Deno[name]);
    Object.defineProperty(Deno, name, { value, writable: true });
  }
}

function deny(message) {
  throw new Deno.errors.PermissionDenied(message);
}

replace(NEVER, (name) => () => deny(`Deno.${name} is blocklisted`));
replace(WITHOUT_EFFECT, () => () => {});
replace(ABSENT, () => undefined);
replace(WHILE_LOADING, (name, original) => (...values) => {
  if (isLoaded) deny(`Deno.${name} is blocklisted on the current context`);
  return original(...values);
});

replace("Command", () => {
  const refuse = () => {
    throw new Error(
      "Spawning subprocesses is not allowed on Supabase Edge Runtime.",
    );
  };
  return class {
    output = async () => refuse();
    outputSync = refuse;
    spawn = refuse;
  };
});

Deno.env.set = () => {
  throw new Deno.errors.NotSupported("The operation is not supported");
};
Deno.env.delete = () => {};

delete globalThis.Worker;
