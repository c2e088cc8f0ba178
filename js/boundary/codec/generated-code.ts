// Generates specialised functions where no general function is as fast. If the runtime forbids `new
// Function`, encode and decode fall back to general code, with the same results.

type Speller = (memory: DataView, start: number) => string;

export const LONGEST_SPELLED = 32;

let canGenerateCode = true;

export function generate<Generated>(parameters: string, body: string): Generated | undefined {
  if (!canGenerateCode) return undefined;
  try {
    // V8 shares one compiled function among equal texts, and then optimises it for none of its uses.
    // Another instance or copy of the core would otherwise build the same records 40% slower.
    return new Function(parameters, `${body}\n// ${Math.random()}`) as Generated;
  } catch {
    canGenerateCode = false;
    return undefined;
  }
}

/**
 * Functions that build a string from ASCII bytes in memory, indexed by the string's length. Each
 * function is generated on its first call.
 */
export const spellers = Array.from(
  { length: LONGEST_SPELLED + 1 },
  (_, length): Speller =>
    (memory, start) => {
      spellers[length] = spellerFor(length);
      return spellers[length](memory, start);
    },
);

function spellerFor(length: number): Speller {
  const positions = Array.from({ length }, (_, at) => at);
  const words = positions
    .filter((at) => at % 4 === 0)
    .map((at) => `const word${at / 4}=memory.getInt32(start+${at},true);`);
  const codes = positions.map((at) => `word${at >> 2}>>${8 * (at % 4)}&127`);
  const body = `${words.join('')}return String.fromCharCode(${codes.join()})`;
  return (
    generate<Speller>('memory,start', body) ??
    ((memory, start) => String.fromCharCode(...positions.map((at) => memory.getUint8(start + at))))
  );
}
