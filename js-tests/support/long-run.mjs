// The command line and the output of the runs that are too long for `npm test`.
import { parseArgs } from 'node:util';

/** Options that are whole numbers, and as `names` those of `choices` that were given, or else all. */
export function readArguments(defaults, choices = []) {
  const options = Object.fromEntries(
    Object.entries(defaults).map(([name, value]) => [
      name,
      { type: 'string', default: `${value}` },
    ]),
  );
  const { values, positionals } = parseArgs({ options, allowPositionals: choices.length > 0 });
  const unknown = positionals.find((name) => !choices.includes(name));
  if (unknown) throw new Error(`"${unknown}" is not one of ${choices.join(', ')}.`);
  const numbers = Object.entries(values).map(([name, text]) => {
    if (!/^[1-9]\d*$/.test(text)) throw new Error(`--${name} must be a whole number from 1.`);
    return [name, Number(text)];
  });
  return { names: positionals.length ? positionals : choices, ...Object.fromEntries(numbers) };
}

export const inWords = (counts) =>
  Object.entries(counts)
    .map(([name, count]) => `${name} ${count}`)
    .join(', ');
