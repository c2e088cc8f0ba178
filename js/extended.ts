/**
 * Equivalent to `{ ...base, ...more }`, which takes ten times as long on Node 20. Use it in code
 * that runs for every message.
 */
export function extended<Base extends object, More extends object>(base: Base, more: More) {
  return Object.assign({}, base, more) as Omit<Base, keyof More> & More;
}
