import { type Receipt, TransportError } from './transport.js';

/** The result for each message of a batch, in order. */
export type SendResults = (Receipt | TransportError)[];

/**
 * Sends a batch as one request for each value of `partOf`, for a broker whose requests cannot mix
 * those values. The requests run side by side.
 */
export async function sendInParts<Message>(
  batch: readonly Message[],
  partOf: (message: Message) => unknown,
  sendPart: (messages: Message[]) => Promise<SendResults>,
): Promise<SendResults> {
  const parts = new Map<unknown, number[]>();
  for (const [index, message] of batch.entries()) {
    const part = partOf(message);
    if (!parts.get(part)?.push(index)) parts.set(part, [index]);
  }
  const results: SendResults = [];
  async function send(indexes: number[]): Promise<void> {
    const sent = await sendPart(indexes.map((index) => batch[index]));
    for (const [at, index] of indexes.entries()) results[index] = sent[at];
  }
  await Promise.all(Array.from(parts.values(), send));
  return results;
}

/**
 * Sends a batch to a broker that refuses it whole because of one bad message. Each message is then
 * sent alone and in order, so that the others get through.
 */
export async function sendAllThatPass<Message>(
  batch: readonly Message[],
  sendTogether: (messages: readonly Message[]) => Promise<SendResults>,
): Promise<SendResults> {
  try {
    return await sendTogether(batch);
  } catch (error) {
    const mayBeOneMessage = error instanceof TransportError && !concernsEveryMessage(error);
    if (!mayBeOneMessage || batch.length === 1) throw error;
    const results: SendResults = [];
    for (const message of batch)
      results.push(...(await sendTogether([message]).catch((error) => [error])));
    return results;
  }
}

export function concernsEveryMessage({ retryable, blamesMessage }: TransportError): boolean {
  return retryable || blamesMessage === false;
}
