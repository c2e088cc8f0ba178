import { createReadStream } from 'node:fs';
import { UsageError } from './command.js';
import { fileError, refuseOtherEncodings } from './file-errors.js';
import { MessageSplitter } from './split-messages.js';
export const MESSAGES_HELP = [
    'A file holds one message, JSON Lines, or pretty-printed messages one after another.',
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
        const inFile = (message) => ({ file, ...message });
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
