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

/**
 * Returns the message inside any envelope, and its contract. If the envelope cannot be opened, the
 * whole body is returned.
 */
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

/**
 * Words a dead letter's issues. The store keeps only the name of each broken rule. If the contract
 * still finds the same issue, its full sentence is used.
 */
export function storedFaults(
  { issues }: DeadLetter,
  message: Buffer,
  contract?: Contract,
): BodyFault[] {
  const decoded = contract && tryDecodeForConsume(message, contract);
  const currentError = decoded?.ok === false ? decoded.error : undefined;
  const worded = currentError ? faultsOf(currentError) : [];
  return issues.map(({ path, keyword, offset }, at) =>
    currentError?.issues[at]?.keyword === keyword && worded[at].offset === offset
      ? worded[at]
      : { path, offset, message: KEYWORDS.get(keyword) ?? `breaks the rule '${keyword}'` },
  );
}
