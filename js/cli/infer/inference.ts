// Drafts a contract from a stream of messages.
import { encodeForPublish, tryDecodeForConsume } from '../../boundary/codec/calls.js';
import { anyJson } from '../../boundary/contract/built-in.js';
import { defineContract } from '../../boundary/contract/contract.js';
import { MAX_MESSAGE_BYTES } from '../../boundary/contract/contract-file.js';
import type { Contract, ContractFile } from '../../boundary/contract/contract-types.js';
import type { InvalidMessageError } from '../../boundary/errors.js';
import { LIST_HINT, looksLikeList } from '../file-hints.js';
import { count } from '../output.js';
import type { SavedMessage } from '../read-messages.js';
import { type DraftOptions, draftSchema } from './draft-schema.js';
import { MOST_LEVELS, MOST_PLACES } from './sketch.js';
import { MOST_VERSIONS, VersionSorter } from './versions.js';

export interface InferOptions extends Omit<DraftOptions, 'onMap'> {
  name: string;
  versionField?: string | undefined;
}

export interface InferredContract {
  file: ContractFile;
  /** How many messages it was drafted from. */
  messages: number;
  /** How many messages were valid JSON, but were left out because they fit no version. */
  leftOut: number;
  warnings: string[];
}

/** A pipe cannot be read twice, so this much of the input is kept to test the draft on. */
const SAMPLE_BYTES = 4 * 2 ** 20;
const SAMPLE_MESSAGES = 10_000;
const UNFIT_NAMED = 10;

export class Inference {
  messages = 0;
  readonly #options: InferOptions;
  readonly #sorter: VersionSorter;
  readonly #sample: { place: string; body: Buffer; isUnfit: boolean }[] = [];
  #sampleBytes = 0;
  readonly #unfit = { count: 0, places: [] as string[] };
  #largestBytes = 0;
  #firstList: string | undefined;

  constructor(options: InferOptions) {
    this.#options = options;
    this.#sorter = new VersionSorter(options.versionField);
  }

  /** Adds a message. Returns the error if the message is not acceptable JSON. */
  add({
    file,
    line,
    body,
    deadLetterId,
    messageId,
  }: SavedMessage): InvalidMessageError | undefined {
    const decoded = tryDecodeForConsume(body, anyJson);
    if (!decoded.ok) return decoded.error;
    this.messages++;
    const place = `${file}:${line}`;
    const isUnfit = this.#sorter.add(decoded.value, body) === 'unfit';
    if (isUnfit && this.#unfit.count++ < UNFIT_NAMED) this.#unfit.places.push(place);
    if (isUnfit && looksLikeList(body)) this.#firstList ??= place;
    // As in `check`, a pretty-printed message is measured without its whitespace.
    const isLaidOut =
      body.length > MAX_MESSAGE_BYTES && !deadLetterId && !messageId && body.includes('\n');
    const sent = isLaidOut ? encodeForPublish(decoded.value, anyJson) : body;
    this.#largestBytes = Math.max(this.#largestBytes, sent.length);
    if (this.#sampleBytes < SAMPLE_BYTES && this.#sample.length < SAMPLE_MESSAGES) {
      this.#sample.push({ place, body: Buffer.from(sent), isUnfit });
      this.#sampleBytes += sent.length;
    }
    return undefined;
  }

  finish(): InferredContract {
    const { name, maps } = this.#options;
    const unseenMaps = new Set(maps);
    const options = { ...this.#options, onMap: (pointer: string) => unseenMaps.delete(pointer) };
    const sketches = this.#sorter.finish();
    const schemas =
      'schema' in sketches
        ? { schema: draftSchema(sketches.schema, options) }
        : {
            ...sketches,
            versions: Object.fromEntries(
              [...sketches.versions].map(([version, sketch]) => [
                version,
                draftSchema(sketch, options),
              ]),
            ),
          };
    // A mistyped `--map` must fail, or the keys that it was meant to hide would be in the draft.
    for (const pointer of unseenMaps)
      throw new Error(`--map ${pointer} names no object in these messages`);
    const file = { name, maxBytes: limitFor(this.#largestBytes), ...schemas };
    const hasVersions = 'versions' in sketches;
    this.#verify(defineContract(file) as Contract, hasVersions);
    const leftOut = hasVersions ? this.#unfit.count : 0;
    return { file, messages: this.messages - leftOut, leftOut, warnings: this.#warnings(file) };
  }

  #verify(contract: Contract, hasVersions: boolean): void {
    for (const { place, body, isUnfit } of this.#sample) {
      const result = tryDecodeForConsume(body, contract);
      if (result.ok || (isUnfit && hasVersions)) continue;
      throw new Error(
        `The draft would refuse ${place}, so none is written: ${result.error.message}`,
      );
    }
  }

  #warnings({ versions, maxBytes }: ContractFile): string[] {
    const { field, budget } = this.#sorter;
    const { count: unfit, places } = this.#unfit;
    const fault = `${field} is not written as an integer, or is past ${MOST_VERSIONS} versions`;
    const warnings = this.#firstList ? [`${this.#firstList}: ${LIST_HINT}`] : [];
    if (versions) {
      warnings.push(
        ...places.map((place) => `${place} is left out: it is no object, or its ${fault}`),
      );
      if (unfit > places.length) warnings.push(`${count(unfit - places.length)} more are left out`);
    } else if (field !== undefined) {
      const cause = unfit > 0 ? `in most messages, ${fault}` : `no message has ${field}`;
      warnings.push(`The draft has no versions: ${cause}`);
    }
    if (maxBytes !== MAX_MESSAGE_BYTES) {
      const largest = `The largest message has ${count(this.#largestBytes)} bytes`;
      warnings.push(
        `${largest}: check that your broker accepts messages as large as the draft's maxBytes`,
      );
    }
    if (budget.isExceeded) {
      warnings.push(
        `What is past ${count(MOST_PLACES)} fields or ${MOST_LEVELS} levels is not described`,
      );
    }
    return warnings;
  }
}

/**
 * Uses the default limit if the messages fit, since brokers accept it. Otherwise it leaves room to
 * grow.
 */
function limitFor(largestBytes: number): number {
  if (largestBytes <= MAX_MESSAGE_BYTES) return MAX_MESSAGE_BYTES;
  return Math.min(2 ** Math.ceil(Math.log2(1.25 * largestBytes)), anyJson.maxBytes);
}
