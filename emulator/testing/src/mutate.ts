// Under `emulator mutate`, each test says which file it is of. The files that the
// mutant can make no difference to are then listed in a variable.

/** Whether `emulator mutate` runs this process. */
export function isMutating(): boolean {
  return process.env.EMULATOR_MUTATE !== undefined;
}

/** Why a file's tests need not run, if they need not. */
export function reasonToSkip(file: string): string | undefined {
  const files = JSON.parse(process.env.EMULATOR_MUTATE ?? "[]") as string[];
  return files.includes(file)
    ? "No test of this file can notice the mutant."
    : undefined;
}
