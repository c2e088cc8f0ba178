import { encodeForPublish, tryDecodeForConsume } from '../boundary/codec/calls.js';
import { anyJson } from '../boundary/contract/built-in.js';
import { bindingOf } from '../boundary/contract/contract.js';
import { coreFor } from '../boundary/wasm/core.js';
import { defineCommand, EXIT, UsageError } from './command.js';
import { describeFailure } from './failure.js';
import { LIST_HINT, looksLikeList } from './file-hints.js';
import { CONTRACT_HELP, CONTRACT_OPTIONS, loadContract } from './load-contract.js';
import { count, table } from './output.js';
import {
  MESSAGES_HELP,
  MESSAGES_OPTIONS,
  readMessages,
  type SavedMessage,
} from './read-messages.js';

/** A field's size and the sizes of its own fields, as src/report/size.rs measures them. */
interface FieldSizeTree {
  path: string;
  bytes: number;
  fields: FieldSizeTree[];
}

/** The cap on `--depth`. No message is nested this deep. */
const MAX_DEPTH = 1000;
const BAR_WIDTH = 30;
const FIELDS_SHOWN = 8;
/** A field's children are drawn only if the field makes up at least this share of the message. */
const MIN_SHARE_TO_EXPAND = 0.1;

export const size = defineCommand({
  name: 'size',
  summary: "Draw which fields take up a message's bytes",
  operands: ['CONTRACT', '[FILE...]'],
  options: {
    depth: { type: 'string', placeholder: 'N', default: '3', help: 'Levels of fields to show' },
    ...MESSAGES_OPTIONS,
    ...CONTRACT_OPTIONS,
  },
  details: [
    ...CONTRACT_HELP,
    ...MESSAGES_HELP,
    'Of several messages it draws the largest. Sizes are those that encodeForPublish would send.',
    "It exits with 1 if a message is over the contract's limit, or is not JSON.",
    '',
    'Example: queue-contract size weeklyDigest message.json',
  ],
  async run({ operands: [operand, ...files], options, output }) {
    if (!/^[1-9]\d*$/.test(options.depth)) throw new UsageError('--depth takes a number from 1');
    const contract = await loadContract(operand, options);
    const limit = contract.maxBytes;
    let largest: (SavedMessage & { bytes: number }) | undefined;
    const totals = { measured: 0, overLimit: 0, unreadable: 0 };
    for await (const batch of readMessages(files, { ...options, contract })) {
      for (const message of batch) {
        const decoded = tryDecodeForConsume(message.body, anyJson);
        if (!decoded.ok) {
          totals.unreadable += 1;
          await output.results([describeFailure(message, decoded.error)]);
          continue;
        }
        const bytes = encodeForPublish(decoded.value, anyJson).length;
        totals.measured += 1;
        if (bytes > limit) totals.overLimit += 1;
        if (largest && bytes <= largest.bytes) continue;
        largest = { ...message, bytes };
      }
      output.progress(`${count(totals.measured)} measured`);
    }
    if (largest) {
      const { body, ...place } = largest;
      if (looksLikeList(body)) output.warn(`warning: ${place.file}:${place.line}: ${LIST_HINT}`);
      const fields = fieldSizes(body, Number(options.depth));
      const amongOthers = `${place.file}:${place.line} is the largest of ${count(totals.measured)} messages; ${count(totals.overLimit)} over the limit.`;
      await output.result({ type: 'size', ...place, limit, ...totals, fields }, [
        ...(totals.measured > 1 ? [amongOthers] : []),
        ...draw(fields, place.bytes, limit),
      ]);
    }
    return totals.overLimit + totals.unreadable > 0 ? EXIT.findings : EXIT.fine;
  },
});

/** Returns the fields' sizes, with the largest first at each level. */
function fieldSizes(body: Buffer, depth: number): FieldSizeTree[] {
  const { api } = coreFor(bindingOf(anyJson));
  const sorted = (fields: FieldSizeTree[]): FieldSizeTree[] =>
    fields
      .map(({ path, bytes, fields: inner }) => ({ path, bytes, fields: sorted(inner) }))
      .sort((a, b) => b.bytes - a.bytes);
  return sorted(api.field_sizes(body, Math.min(depth, MAX_DEPTH)));
}

function draw(fields: FieldSizeTree[], total: number, limit: number): string[] {
  const numberWidth = count(Math.max(total, limit)).length;

  function row(label: string, bytes: number, whole: number): string[] {
    const filled = Math.round(Math.min(1, bytes / whole) * BAR_WIDTH);
    return [
      '█'.repeat(filled).padEnd(BAR_WIDTH, '·'),
      count(bytes).padStart(numberWidth),
      `${((100 * bytes) / whole).toFixed(1)}%`.padStart(6),
      label,
    ];
  }

  function rows(siblings: FieldSizeTree[], indent: string): string[][] {
    const rest = siblings.slice(FIELDS_SHOWN);
    const restBytes = rest.reduce((sum, { bytes }) => sum + bytes, 0);
    return [
      ...siblings
        .slice(0, FIELDS_SHOWN)
        .flatMap(({ path, bytes, fields: inner }) => [
          row(indent + path, bytes, total),
          ...(bytes >= total * MIN_SHARE_TO_EXPAND ? rows(inner, `${indent}  `) : []),
        ]),
      ...(rest.length > 0 ? [row(`${indent}(${count(rest.length)} more)`, restBytes, total)] : []),
    ];
  }

  const margin =
    total > limit ? `${count(total - limit)} over` : `${count(limit - total)} to spare`;
  return table([
    row(`of the limit of ${count(limit)} bytes: ${margin}`, total, limit),
    [],
    ...rows(fields, ''),
  ]);
}
