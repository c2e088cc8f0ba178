import { createReadStream } from 'node:fs';
import { tryDecodeForConsume } from '../boundary/codec/calls.js';
import { anyJson } from '../boundary/contract/built-in.js';
import type { Contract } from '../boundary/contract/contract-types.js';
import { fileError, lineAndColumn, refuseOtherEncodings } from '../files/file-errors.js';
import { UsageError } from './command.js';
import { ArraySplitter } from './split-array.js';
import { MessageSplitter, type SplitMessage } from './split-messages.js';

/**
 * A message read from a file. If `deadLetterId` or `messageId` is set, `body` is the bytes that
 * were in the queue, which the file holds in escaped form.
 */
export interface SavedMessage extends SplitMessage {
  file: string;
  /** Set if the message was saved by `dead-letters redrive --out`. */
  deadLetterId?: string;
  /** Set if the message was saved from SQS. */
  messageId?: string;
  /** The job's type, if the dead letter or the SQS record states one. */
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

/** Text that marks an SQS record (with either `R` or `r`), and a line from `redrive --out`. */
const RECEIPT = Buffer.from('eceiptHandle"');
const REDRIVEN = Buffer.from('"deduplicationId"');

interface Layout {
  lines?: boolean | undefined;
  array?: boolean | undefined;
  /** If this contract describes SQS records themselves, the records are not unwrapped. */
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
  const unwrapsSqs = !/"receiptHandle"/i.test(JSON.stringify(contract ?? {}));
  for (const path of files.length > 0 ? files : ['-']) {
    const file = path === '-' ? 'stdin' : path;
    const splitter = array ? new ArraySplitter(file) : new MessageSplitter(lines);
    // Search whole chunks for the two markers. Searching each message would take as long as
    // checking it.
    let hasMarks = false;
    let tail = Buffer.alloc(0);
    function inFile(messages: SplitMessage[]): SavedMessage[] {
      const saved = messages.map(({ line, column, body }) => ({ file, line, column, body }));
      if (!hasMarks) return saved;
      return saved.flatMap(
        (one) =>
          (unwrapsSqs && receivedFromSqs(one, file)) || { ...one, ...redrivenLetter(one.body) },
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

/** Extracts the dead letter from a line that `dead-letters redrive --out` wrote, if this is one. */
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
