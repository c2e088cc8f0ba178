import { createReadStream } from 'node:fs';
import { tryDecodeForConsume } from '../boundary/codec/calls.js';
import { anyJson } from '../boundary/contract/built-in.js';
import { UsageError } from './command.js';
import { fileError, refuseOtherEncodings } from './file-errors.js';
import { MessageSplitter } from './split-messages.js';
export const MESSAGES_HELP = [
    'A file holds one message, JSON Lines, or pretty-printed messages one after another.',
    'Of a file that `dead-letters redrive --out` wrote, the bodies are read.',
    'With no FILE, or with -, it reads standard input.',
];
/** Streams the messages of `files`, a batch for each chunk read. An empty file is one empty message. */
export async function* readMessages(files, oneALine) {
    if (files.length === 0 && process.stdin.isTTY) {
        throw new UsageError('Name a file, or pipe messages to standard input');
    }
    for (const path of files.length > 0 ? files : ['-']) {
        const file = path === '-' ? 'stdin' : path;
        const splitter = new MessageSplitter(oneALine);
        const inFile = (message) => ({
            file,
            ...message,
            ...redrivenLetter(message.body),
        });
        let isFirst = true;
        try {
            for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
                if (isFirst)
                    refuseOtherEncodings(chunk, file);
                isFirst = false;
                yield splitter.push(chunk).map(inFile);
            }
        }
        catch (error) {
            throw fileError(file, error);
        }
        yield splitter.end().map(inFile);
    }
}
/** What a line from `dead-letters redrive --out` holds, if this is one. */
function redrivenLetter(line) {
    if (!line.includes('"deduplicationId"'))
        return undefined;
    const decoded = tryDecodeForConsume(line, anyJson);
    if (!decoded.ok)
        return undefined;
    const { id, consumer, reason, deduplicationId, body, bodyBase64 } = Object(decoded.value);
    const members = [id, consumer, reason, deduplicationId, body ?? bodyBase64];
    if (members.some((member) => typeof member !== 'string'))
        return undefined;
    const bytes = typeof body === 'string' ? Buffer.from(body) : Buffer.from(bodyBase64, 'base64');
    return { deadLetterId: id, body: bytes };
}
