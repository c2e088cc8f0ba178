type IsAny<T> = 0 extends 1 & T ? true : false;
type Keys<T> = T extends unknown ? keyof T : never;
type Mutual<A, B> = [A, B] extends [B, A] ? true : false;

/** `same<A, B>(true)` compiles only if each type is assignable to the other, with the same keys. */
export declare function same<A, B>(
  verdict: IsAny<A> extends true ? false : Mutual<[A, Keys<A>], [B, Keys<B>]>,
): void;
