import { unwrapEnvelope } from '../../../boundary/envelope.js';

/** Returns the `message_id` of a JSON reply, or of its `data`. */
export function messageIdIn(replyBody: Buffer | undefined): string | undefined {
  try {
    const reply = JSON.parse(new TextDecoder().decode(replyBody));
    const isAtTop = (reply.message_id ?? null) !== null;
    const id = isAtTop ? reply.message_id : reply.data?.message_id;
    if (typeof id === 'string' || Number.isSafeInteger(id)) return String(id);
    if (typeof id !== 'number') return undefined;
    // JSON.parse has rounded a 64-bit id. An envelope's id keeps its spelling.
    const pointer = isAtTop ? '/message_id' : '/data/message_id';
    return unwrapEnvelope(replyBody, { payload: '', id: pointer }).id;
  } catch {
    return undefined;
  }
}
