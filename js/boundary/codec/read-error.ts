// Reads the error that Rust has written for a refused message. The fields come in the order that
// src/wasm/flat_error.rs defines.
import {
  type ErrorCode,
  type Explanation,
  InvalidMessageError,
  type Issue,
  type IssueDetail,
  setIssueDetails,
} from '../errors.js';
import type { ModuleMemory } from '../wasm/memory.js';

/**
 * Byte offsets are reported only for a body, since the caller of encode has no bytes to look at.
 */
export function readError(
  memory: ModuleMemory,
  source: 'body' | 'value',
  withStack = true,
): InvalidMessageError {
  memory.refresh();
  const fields = new Fields(memory);
  const issues: Issue[] = [];
  const details: IssueDetail[] = [];
  const explanation: Explanation = {
    code: fields.string() as ErrorCode,
    message: fields.string(),
    issues,
  };
  for (let left = fields.number(); left > 0; left--) {
    issues.push({ path: fields.string(), keyword: fields.string(), message: fields.string() });
    const maskedPath = fields.string();
    const offset = fields.number();
    details.push(source === 'body' ? { maskedPath, offset } : { maskedPath });
  }
  if (fields.isPresent()) explanation.hint = fields.string();
  const offset = fields.number();
  if (offset >= 0 && source === 'body') explanation.offset = offset;
  if (fields.isPresent()) explanation.bytes = fields.number();
  if (fields.isPresent()) explanation.limit = fields.number();
  if (fields.isPresent()) {
    const field = () => ({ path: fields.string(), bytes: fields.number() });
    explanation.largestFields = Array.from({ length: fields.number() }, field);
  }
  const error = withStack ? new InvalidMessageError(explanation) : withoutStack(explanation);
  setIssueDetails(error, details);
  return error;
}

function withoutStack(explanation: Explanation): InvalidMessageError {
  const limit = Error.stackTraceLimit;
  // A plain assignment would throw where Error is frozen.
  Reflect.set(Error, 'stackTraceLimit', 0);
  try {
    return new InvalidMessageError(explanation);
  } finally {
    Reflect.set(Error, 'stackTraceLimit', limit);
  }
}

class Fields {
  readonly #numbers: Float64Array;
  #nextNumber: number;
  readonly #text: string;
  #nextCharacter = 0;

  constructor(memory: ModuleMemory) {
    this.#numbers = memory.doubles;
    this.#nextNumber = memory.errorNumbers >>> 3;
    const start = memory.output;
    this.#text = memory.text.utf8Slice(start, start + memory.outputLength);
  }

  /** Skips the next field if it is absent. */
  isPresent(): boolean {
    if (this.#numbers[this.#nextNumber] >= 0) return true;
    this.#nextNumber++;
    return false;
  }

  number(): number {
    return this.#numbers[this.#nextNumber++];
  }

  string(): string {
    const start = this.#nextCharacter;
    this.#nextCharacter += this.number() | 0;
    return this.#text.substring(start, this.#nextCharacter);
  }
}
