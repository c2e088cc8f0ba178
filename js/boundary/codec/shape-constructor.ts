// Generates the code that builds the objects of one shape. That code calls a `ValueBuilder`.
import { generate, LONGEST_SPELLED, spellers } from './generated-code.js';
import { isOrdinaryKey, isReserved, plainObjectCode } from './plain-values.js';
import { ASCII, DECIMAL, INTEGER, TOKEN_WORDS } from './tokens.js';

/** A member of a shape. `kind` is the token kind of its value when the shape was learned. */
export interface ShapeMember {
  /** Undefined if the member is left out. */
  key: string | undefined;
  kind: number;
}

/**
 * Generates a constructor for one shape, which is several times faster than adding the keys one by
 * one. For each member, the code first tries the kind of value that the member had when the shape
 * was learned. Keys are escaped as JSON strings, so a message cannot inject code.
 */
export function constructorFor<Generated>(
  members: ShapeMember[],
  usesSpellers: boolean,
): Generated | undefined {
  const kept = members.flatMap(({ key }, index) => (key === undefined ? [] : [{ key, index }]));
  if (kept.some(({ key }) => isReserved(key))) return undefined;
  const reads = members.slice(0, (kept.at(-1)?.index ?? -1) + 1).map(({ key, kind }, index) => {
    const skip = `at=builder.after(at)+${TOKEN_WORDS};`;
    if (key === undefined) return skip;
    const usual = usualRead(kind, usesSpellers);
    const any = `{var value${index}=builder.read(at);${skip}}`;
    return usual
      ? `if(${usual.if}){value${index}=${usual.value};at+=${2 * TOKEN_WORDS}}else${any}`
      : any;
  });
  const values = kept.map(({ index }) => `value${index}`);
  const keys = kept.map(({ key }) => key);
  const literal = `{${keys.map((key, index) => `${JSON.stringify(key)}:${values[index]}`)}}`;
  const { prelude, object } =
    usesSpellers || !keys.every(isOrdinaryKey)
      ? { prelude: '', object: literal }
      : plainObjectCode(keys, values);
  const body = `${prelude}
    return (builder,at)=>{
      const {words,view}=builder.memory;at+=${2 * TOKEN_WORDS};${reads.join('')}
      return ${object}}`;
  return generate<(all: typeof spellers) => Generated>('spellers', body)?.(spellers);
}

function usualRead(kind: number, usesSpellers: boolean): { if: string; value: string } | undefined {
  if (kind === INTEGER || kind === DECIMAL) {
    return {
      if: `words[at]===${INTEGER}||words[at]===${DECIMAL}`,
      value: 'builder.readNumber(at)',
    };
  }
  if (kind !== ASCII) return undefined;
  if (!usesSpellers) return { if: `words[at]===${ASCII}`, value: 'builder.readAscii(at)' };
  return {
    if: `words[at]===${ASCII}&&words[at+3]<=${LONGEST_SPELLED}`,
    value: 'spellers[words[at+3]](view,builder.message+words[at+2])',
  };
}
