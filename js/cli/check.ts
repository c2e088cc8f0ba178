import {
  decodeForConsume,
  encodeForPublish,
  tryDecodeForConsume,
  tryEncodeForPublish,
} from '../boundary/codec/calls.js';
import { anyPayload } from '../boundary/contract/built-in.js';
import { isCatalog } from '../boundary/contract/catalog.js';
import type { Catalog } from '../boundary/contract/catalog-types.js';
import type { Contract } from '../boundary/contract/contract-types.js';
import type { InvalidMessageError } from '../boundary/errors.js';
import { defineCommand, EXIT, UsageError } from './command.js';
import { describeFailure } from './failure.js';
import { LIST_HINT, looksLikeList } from './file-hints.js';
import { CATALOG_HELP, CONTRACT_OPTIONS, loadContractOrCatalog } from './load-contract.js';
import { count, type PrintedResult, table } from './output.js';
import {
  MESSAGES_HELP,
  MESSAGES_OPTIONS,
  readMessages,
  type SavedMessage,
} from './read-messages.js';
import { asJob, type SavedJob, TYPES_HELP } from './typed-messages.js';

export const check = defineCommand({
  name: 'check',
  summary: 'Check saved messages against a contract',
  operands: ['CONTRACT', '[FILE...]'],
  options: {
    publish: { type: 'boolean', help: 'Also apply the rules that only producers are held to' },
    type: {
      type: 'string',
      placeholder: 'TYPE',
      help: 'With a catalog: the type of every message',
    },
    ...MESSAGES_OPTIONS,
    quiet: { type: 'boolean', short: 'q', help: 'Print only the summary' },
    ...CONTRACT_OPTIONS,
  },
  details: [
    ...CATALOG_HELP,
    ...MESSAGES_HELP,
    TYPES_HELP,
    'It exits with 1 if any message is refused.',
    '',
    'Example: queue-contract check invoice.json dead-letters.jsonl',
  ],
  async run({ operands: [operand, ...files], options, output }) {
    const contract = ofType(await loadContractOrCatalog(operand, options), options.type);
    const [catalog, only] = isCatalog(contract) ? [contract] : [undefined, contract];
    function findError(message: SavedMessage) {
      const own = isCatalog(contract) ? contract.contractFor(message.type) : contract;
      return faultIn(message, own, options.publish === true);
    }
    // Skip stack traces. None is ever printed, and in a dead-letter export every line makes an
    // error.
    Reflect.set(Error, 'stackTraceLimit', 0);
    const codes: Record<string, number> = {};
    let checked = 0;
    let refused = 0;
    let mayMistakeLists = only !== undefined && omitsType(only);
    let mayLackTypes = catalog !== undefined;
    for await (const batch of readMessages(files, { ...options, contract: only })) {
      const failures: PrintedResult[] = [];
      const messages: SavedJob[] = catalog ? batch.map(asJob) : batch;
      for (const message of messages) {
        checked += 1;
        if (mayLackTypes && message.type === undefined && !message.fault) {
          output.warn(`warning: ${message.file}:${message.line}: ${TYPES_HELP}`);
          mayLackTypes = false;
        }
        const error = message.fault ?? findError(message);
        if (!error && mayMistakeLists && looksLikeList(message.body)) {
          output.warn(`warning: ${message.file}:${message.line}: ${LIST_HINT}`);
          mayMistakeLists = false;
        }
        if (!error) continue;
        refused += 1;
        codes[error.code] = (codes[error.code] ?? 0) + 1;
        if (!options.quiet) failures.push(describeFailure(message, error));
      }
      await output.results(failures);
      output.progress(`${count(checked)} checked, ${count(refused)} refused`);
    }
    const valid = checked - refused;
    const byCode = Object.entries(codes).sort(([, a], [, b]) => b - a);
    await output.result(
      { type: 'summary', contract: contract.name, checked, valid, refused, codes },
      [
        ...(refused > 0 && !options.quiet ? [''] : []),
        `${contract.name}: ${count(checked)} checked, ${count(valid)} valid, ${count(refused)} refused`,
        ...table(byCode.map(([code, times]) => [`  ${code}`, count(times)])),
      ],
    );
    return refused > 0 ? EXIT.findings : EXIT.fine;
  },
});

function ofType(loaded: Contract | Catalog, type: string | undefined): Contract | Catalog {
  if (type === undefined) return loaded;
  if (!isCatalog(loaded)) throw new UsageError('--type needs a catalog');
  if (loaded.types.includes(type)) return loaded.contractFor(type);
  throw new UsageError(`--type takes ${loaded.types.join(', ')}`);
}

/** Whether the schema omits `type`, and so accepts any array without checking its items. */
function omitsType({ schema }: Contract): boolean {
  return ['type', 'items', 'prefixItems'].every((keyword) => schema && !(keyword in schema));
}

function faultIn(
  { body, deadLetterId, messageId }: SavedMessage,
  contract: Contract,
  asProducer: boolean,
): InvalidMessageError | undefined {
  let sent = body;
  // A pretty-printed message is measured as it would be sent, without its whitespace.
  const isAsQueued = deadLetterId !== undefined || messageId !== undefined;
  if (!isAsQueued && body.length > contract.maxBytes && body.includes('\n')) {
    const read = tryDecodeForConsume(body, anyPayload);
    if (!read.ok) return read.error;
    sent = encodeForPublish(read.value, anyPayload);
  }
  const decoded = tryDecodeForConsume(sent, contract);
  // A producer is given the schema's input. What decode returns may be stripped or transformed.
  const result =
    decoded.ok && asProducer
      ? tryEncodeForPublish(decodeForConsume(sent, anyPayload), contract)
      : decoded;
  return result.ok ? undefined : result.error;
}
