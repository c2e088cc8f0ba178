// Functions that are generated because no general one is as fast. Where a runtime forbids that,
// decode gives the same results without them.

export type Constructor = (builder: { member(): unknown }) => object;
type Speller = (memory: DataView, start: number) => string;

export const LONGEST_SPELLED = 32;

let canGenerateCode = true;
const spellers = new Array<Speller | undefined>(LONGEST_SPELLED + 1).fill(undefined);

function generate<Generated>(parameters: string, body: string): Generated | undefined {
  if (!canGenerateCode) return undefined;
  try {
    return new Function(parameters, body) as Generated;
  } catch {
    canGenerateCode = false;
    return undefined;
  }
}

/**
 * Code for just these keys is several times faster than adding them one by one. It uses `new` and no
 * literal: once a large message has outlived a collection, V8 would make all objects of that literal
 * in the old generation, which halves the speed.
 */
export function constructorFor(keys: string[]): Constructor {
  // A key enters the code only as a JSON string.
  const members = keys.map((key) => `this[${JSON.stringify(key)}]=builder.member();`);
  const body = `function Plain(builder){${members.join('')}}
    Plain.prototype=Object.prototype;
    return (builder)=>new Plain(builder)`;
  const canAssign = keys.every((key) => !(key in Object.prototype));
  return (
    (canAssign ? generate<() => Constructor>('', body)?.() : undefined) ??
    ((builder) => {
      const object = {};
      for (const key of keys) addProperty(object, key, builder.member());
      return object;
    })
  );
}

export function addProperty(object: Record<string, unknown>, key: string, value: unknown): void {
  // Assigning would run the setter of `__proto__`, or fail on a frozen Object.prototype.
  if (key in Object.prototype) {
    const ordinary = { value, writable: true, enumerable: true, configurable: true };
    Object.defineProperty(object, key, ordinary);
  } else {
    object[key] = value;
  }
}

/** Makes a string of `length` ASCII bytes, with one call of `String.fromCharCode`. */
export function spellerFor(length: number): Speller | undefined {
  return spellers[length] ?? (canGenerateCode ? makeSpeller(length) : undefined);
}

function makeSpeller(length: number): Speller | undefined {
  const positions = Array.from({ length }, (_, at) => at);
  const words = positions
    .filter((at) => at % 4 === 0)
    .map((at) => `const word${at / 4}=memory.getInt32(start+${at},true);`);
  const codes = positions.map((at) => `word${at >> 2}>>${8 * (at % 4)}&127`);
  const body = `${words.join('')}return String.fromCharCode(${codes.join()})`;
  spellers[length] = generate<Speller>('memory,start', body);
  return spellers[length];
}
