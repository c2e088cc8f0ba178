/** As `{ ...base, ...more }`, which takes Node 20 ten times as long. It is for a message's way. */
export function extended<Base extends object, More extends object>(base: Base, more: More) {
  return Object.assign({}, base, more) as Omit<Base, keyof More> & More;
}
