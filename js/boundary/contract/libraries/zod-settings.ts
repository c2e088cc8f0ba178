// Finds the settings that zod keeps inside its own functions, by calling those functions. Each is
// first recognised by its text, so that no function of the user's with side effects is called.

type StringBool = (text: string, payload: { issues: { values?: string[] }[] }) => unknown;

/** Returns what `z.stringbool()` makes of each of its words, or undefined for another codec. */
export function stringBoolWords(transform: unknown): unknown {
  if (!/expected:\s*["'`]stringbool["'`]/.test(String(transform))) return undefined;
  const issues: { values?: string[] }[] = [];
  try {
    (transform as StringBool)('\0', { issues });
    const words = (issues[0]?.values ?? []).flatMap((word) => [word, word.toUpperCase()]);
    return words.sort().map((word) => [word, (transform as StringBool)(word, { issues: [] })]);
  } catch {
    // This release of zod calls the function in another way.
    return undefined;
  }
}

/** Each of Unicode's four normal forms spells this text differently. */
const TELLS_FORMS_APART = '\u1E9B\u0323';

/** Returns a text that stands for the form of `normalize()`, or undefined for another function. */
export function normalForm(overwrite: unknown): string | undefined {
  if (!/^\(?([\w$]+)\)?\s*=>\s*\1\.normalize\([\w$]+\)$/.test(String(overwrite))) return undefined;
  try {
    return (overwrite as (text: string) => string)(TELLS_FORMS_APART);
  } catch {
    // The form is not one of the four, so every message will be refused.
    return undefined;
  }
}
