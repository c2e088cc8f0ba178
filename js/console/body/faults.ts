// Which bytes a dead letter's issues are about, and how to word them.
import { issueDetails } from '../../boundary/errors.js';
import {
  type Catalog,
  type Contract,
  type InvalidMessageError,
  tryDecodeForConsume,
  unwrapEnvelope,
} from '../../index.js';
import type { FindRoute } from '../../store/correction.js';
import type { DeadLetter } from '../../store/dead-letters.js';
import type { ConsoleConsumer } from '../options.js';
import type { BodyFault } from './view.js';

/** The message inside any envelope. A body whose envelope cannot be opened stands for itself. */
export function openBody(body: Buffer, { type }: DeadLetter, known: ConsoleConsumer = {}) {
  try {
    const findRoute: FindRoute | undefined = Object(known.consumer)['~findRoute'];
    const { contract = (known.catalog as Catalog | undefined)?.contractFor(type), envelope = [] } =
      findRoute?.(body, { type }) ?? known;
    return {
      message: unwrapEnvelope(body, envelope).body,
      contract: contract as Contract | undefined,
    };
  } catch {
    return { message: body, contract: undefined };
  }
}

export function faultsOf(error: InvalidMessageError): BodyFault[] {
  const details = issueDetails(error);
  return error.issues.map((issue, at) => ({
    ...issue,
    offset: details[at].offset ?? error.offset,
  }));
}

const KEYWORDS = new Map([
  ['required', 'is required'],
  ['type', 'has the wrong type'],
  ['additionalProperties', 'is not in the contract'],
  ['syntax', 'is not JSON'],
  ['encoding', 'is not valid UTF-8'],
  ['duplicateKey', 'appears twice'],
]);

/** The store keeps only each rule's name. The contract, if it still objects, has the whole sentence. */
export function storedFaults(
  { issues }: DeadLetter,
  message: Buffer,
  contract?: Contract,
): BodyFault[] {
  const decoded = contract && tryDecodeForConsume(message, contract);
  const today = decoded?.ok === false ? decoded.error : undefined;
  const worded = today ? faultsOf(today) : [];
  return issues.map(({ path, keyword, offset }, at) =>
    today?.issues[at]?.keyword === keyword && worded[at].offset === offset
      ? worded[at]
      : { path, offset, message: KEYWORDS.get(keyword) ?? `breaks the rule '${keyword}'` },
  );
}
