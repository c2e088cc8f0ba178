import { createReadStream } from 'node:fs';
import { tryDecodeForConsume } from '../boundary/codec/calls.js';
import { anyJson } from '../boundary/contract/built-in.js';
import type { Contract } from '../boundary/contract/contract-types.js';
import { fileError, lineAndColumn, refuseOtherEncodings } from '../files/file-errors.js';
import { UsageError } from './command.js';
import { ArraySplitter } from './split-array.js';
import { MessageSplitter, type SplitMessage } from './split-messages.js';

/** With either id, `body` is the bytes that were in the queue, which the file holds escaped. */
export interface SavedMessage extends SplitMessage {
  file: string;
  /** Set if `redrive --out` wrote it. */
  deadLetterId?: string;
  /** Set if SQS delivered it. */
  messageId?: string;
  /** The job's type, if either of those gave it. */
  type?: string | undefined;
}

export const MESSAGES_HELP = [
  'A file holds one message, JSON Lines, or pretty-printed messages one after another.',
  'Of what `dead-letters redrive --out` or `aws sqs receive-message` wrote, the bodies are read.',
  'With no FILE, or with -, it reads standard input.',
];

export const MESSAGES_OPTIONS = {
  lines: { type: 'boolean', help: 'Take every line as a message, whatever it looks like' },
  array: { type: 'boolean', help: 'Take each item of a JSON array as a message' },
} as const;

/** What marks a record of SQS's, and a line that `redrive --out` wrote. */
const RECEIPT = Buffer.from('eceiptHandle"');
const REDRIVEN = Buffer.from('"deduplicationId"');

interface Layout {
  lines?: boolean | undefined;
  array?: boolean | undefined;
  /** One that describes SQS's own records gets them whole. */
  contract?: Contract | undefined;
}

/** Streams the messages of `files`, a batch for each chunk read. An empty file is one empty message. */
export async function* readMessages(
  files: string[],
  { lines = false, array = false, contract }: Layout,
): AsyncIterable<SavedMessage[]> {
  if (lines && array) throw new UsageError('Give --lines or --array, not both');
  if (files.length === 0 && process.stdin.isTTY) {
    throw new UsageError('Name a file, or pipe messages to standard input');
  }
  const opensSqs = !/"receiptHandle"/i.test(JSON.stringify(contract ?? {}));
  for (const path of files.length > 0 ? files : ['-']) {
    const file = path === '-' ? 'stdin' : path;
    const splitter = array ? new ArraySplitter(file) : new MessageSplitter(lines);
    // Searching each message for the two marks would take as long as checking it.
    let hasMarks = false;
    let tail = Buffer.alloc(0);
    function inFile(messages: SplitMessage[]): SavedMessage[] {
      const saved = messages.map(({ line, column, body }) => ({ file, line, column, body }));
      if (!hasMarks) return saved;
      return saved.flatMap(
        (one) =>
          (opensSqs && receivedFromSqs(one, file)) || { ...one, ...redrivenLetter(one.body) },
      );
    }
    let isFirst = true;
    try {
      for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
        if (isFirst) refuseOtherEncodings(chunk, file);
        isFirst = false;
        const searched = Buffer.concat([tail, chunk]);
        hasMarks ||= searched.includes(RECEIPT) || searched.includes(REDRIVEN);
        tail = searched.subarray(-REDRIVEN.length);
        yield inFile(splitter.push(chunk));
      }
    } catch (error) {
      throw fileError(file, error as Error);
    }
    yield inFile(splitter.end());
  }
}

/** What a line from `dead-letters redrive --out` holds, if this is one. */
function redrivenLetter(
  line: Buffer,
): Pick<SavedMessage, 'deadLetterId' | 'type' | 'body'> | undefined {
  if (!line.includes(REDRIVEN)) return undefined;
  const decoded = tryDecodeForConsume(line, anyJson);
  if (!decoded.ok) return undefined;
  const { id, consumer, reason, deduplicationId, type, body, bodyBase64 } = Object(decoded.value);
  const members = [id, consumer, reason, deduplicationId, body ?? bodyBase64];
  if (members.some((member) => typeof member !== 'string')) return undefined;
  const bytes = typeof body === 'string' ? Buffer.from(body) : Buffer.from(bodyBase64, 'base64');
  return { deadLetterId: id, type, body: bytes };
}

/** The messages in an answer to ReceiveMessage, in a Lambda event, or in a part of either. */
function receivedFromSqs(saved: SplitMessage, file: string): SavedMessage[] | undefined {
  if (!saved.body.includes(RECEIPT)) return undefined;
  const decoded = tryDecodeForConsume(saved.body, anyJson);
  if (!decoded.ok) return undefined;
  const { Messages, Records } = Object(decoded.value);
  const messages: SavedMessage[] = [];
  let { line } = saved;
  let offset = 0;
  for (const record of [Messages ?? Records ?? decoded.value].flat().map(Object)) {
    const { MessageId, ReceiptHandle, Body } = record;
    const { messageId = MessageId, receiptHandle = ReceiptHandle, body = Body } = record;
    if ([messageId, receiptHandle, body].some((part) => typeof part !== 'string')) return undefined;
    const idAt = Math.max(offset, saved.body.indexOf(JSON.stringify(messageId), offset));
    line += lineAndColumn(saved.body.subarray(offset), idAt - offset).line - 1;
    offset = idAt + 1;
    const { StringValue, stringValue: type = StringValue } = Object(
      (record.MessageAttributes ?? record.messageAttributes)?.type,
    );
    messages.push({ file, line, messageId, type, body: Buffer.from(body) });
  }
  return messages.length > 0 ? messages : undefined;
}
