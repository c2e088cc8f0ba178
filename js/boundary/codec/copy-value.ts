// Copies a value from the cells that flatten-value.ts has made of it. The copy shares its strings
// with the original, so no string has to be read back out of WebAssembly memory.
import { ARRAY, DOUBLE, FIRST_WORD, INTEGER, NULL, OBJECT, STRING, TRUE } from './cells.js';
import { generate } from './generated-code.js';
import type { Copier, KeyTree } from './key-tree.js';
import { isOrdinaryKey, listOf, plainObjectCode } from './plain-values.js';

/**
 * Copies one value, which must hold no date or big integer. The members are not `#private`, so that
 * V8 can inline the methods.
 */
export class ValueCopy {
  /**
   * Set if the copy must not be used, and build-value.ts must build the value instead. The usual
   * cause is a key that needs special handling, such as `__proto__`.
   */
  isSpoiled = false;
  private at = FIRST_WORD;
  private string = 0;

  constructor(
    private readonly words: Int32Array,
    private readonly doubles: Float64Array,
    /** The value's strings, in the order of their cells. */
    private readonly strings: readonly string[],
    private readonly tree: KeyTree,
  ) {}

  next(): unknown {
    const head = this.words[this.at];
    this.at += 2;
    return (head & 15) === STRING ? this.strings[this.string++] : this.other(head & 15, head >> 4);
  }

  private other(op: number, operand: number): unknown {
    if (op === INTEGER) return this.words[this.at - 1];
    if (op < DOUBLE) return op === NULL ? null : op === TRUE;
    if (op === ARRAY) return this.array(operand);
    if (op === OBJECT) return this.object(operand);
    if (op !== DOUBLE) return (this.tree.copiers[operand] ?? this.generateCopier(operand))(this);
    this.at += 2;
    return this.doubles[(this.at >> 1) - 1];
  }

  array(count: number): unknown[] {
    if (count === 1) return listOf(this.next());
    if (count === 2) return listOf(this.next(), this.next());
    const op = this.words[this.at] & 15;
    const array = op === INTEGER || op === DOUBLE ? [] : listOf();
    while (array.length < count) array.push(this.next());
    return array;
  }

  private object(count: number): object {
    const values = this.array(count);
    const object: Record<string, unknown> = {};
    for (let index = 0; index < count; index++) {
      const key = this.next() as string;
      if (isOrdinaryKey(key)) object[key] = values[index];
      else this.isSpoiled = true;
    }
    return object;
  }

  private generateCopier(list: number): Copier {
    const keys = this.tree.declared[list].split('"');
    const { prelude, object } = plainObjectCode(
      keys,
      keys.map(() => 'copy.next()'),
    );
    const code = keys.every(isOrdinaryKey) && `${prelude}return (copy)=>${object}`;
    const spoil: Copier = (copy) => {
      copy.isSpoiled = true;
      return copy.array(keys.length);
    };
    this.tree.copiers[list] = (code && generate<() => Copier>('', code)?.()) || spoil;
    return this.tree.copiers[list];
  }
}
