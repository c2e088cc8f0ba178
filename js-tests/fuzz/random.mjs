// The choices of one case. They depend on the seed and the case's number alone, so it can be replayed.
import { createHash } from 'node:crypto';

export function randomFor(seed, number) {
  const digest = createHash('md5').update(`${seed}:${number}`).digest();
  let [a, b, c, counter] = [0, 4, 8, 12].map((at) => digest.readInt32LE(at));

  /** Chris Doty-Humphrey's sfc32, scaled to the range from 0 up to 1. */
  function fraction() {
    const result = (a + b + counter++) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + result) | 0;
    return (result >>> 0) / 2 ** 32;
  }

  const below = (limit) => Math.floor(fraction() * limit);
  const between = (least, most) => least + below(most - least + 1);
  const pick = (choices) => choices[below(choices.length)];
  return {
    fraction,
    below,
    between,
    pick,
    chance: (probability) => fraction() < probability,
    /** Calls one of the functions. */
    oneOf: (...makers) => pick(makers)(),
    list: (least, most, make) => Array.from({ length: between(least, most) }, (_, at) => make(at)),
  };
}

/** A copy of `items` after a few small edits, whose new items come from `pieces`. */
export function mutated(random, items, pieces) {
  const result = [...items];
  for (let edits = random.pick([1, 1, 1, 2, 4]); edits > 0; edits--) {
    const at = random.below(result.length + 1);
    random.oneOf(
      () => result.splice(at, 1),
      () => result.splice(at, 0, random.pick(pieces)),
      () => result.splice(at, 1, random.pick(pieces)),
      () => result.splice(at, 1, random.pick(pieces)),
      () => result.splice(at, 0, ...result.slice(at, at + random.between(1, 20))),
      () => result.splice(at, random.pick([2, 5, result.length])),
    );
  }
  return result;
}
