#!/usr/bin/env node
import { createRequire } from 'node:module';
import { issueDetails, anyJson, userReminder, weeklyDigest, isCatalog, isContract, defineContract, tryDecodeForConsume, unwrapEnvelope, InvalidMessageError, anyPayload, encodeForPublish, tryEncodeForPublish, decodeForConsume, uncheckedContract, hiddenCodeIn, defineCatalog, fingerprint, coreFor, bindingOf } from '../shared/boundary.js';
import { parseArgs, isDeepStrictEqual } from 'node:util';
import { createOutput, table, count, eraseProgress } from '../shared/read-contract.js';
import { lineAndColumn, DRAFT_NAMES, fileError, Repository, catalogDocumentAt, documentOf, contractsIn, isDraft, parseLocation, checkOptions, catalogIn, contractOf, readSource, refuseOtherEncodings, isOnlyAPart, outlineOf, valueAt, cached, positionOf, changedDocuments, placeOfField, FileFault, readDocument, listFiles, isMembers, kindAmongOthers, isWithin, displayName, findSources, compileAll } from '../shared/files.js';
import { fileHint, ArraySplitter, MessageSplitter, looksLikeList, LIST_HINT, OUT_OPTION, writeText, writeContract, Inference, WRITTEN_BY, declarationsOf } from '../shared/declarations.js';
import { access, readFile, writeFile } from 'node:fs/promises';
import { relative, sep, resolve as resolve$1, join, dirname, basename, parse as parse$1 } from 'node:path';
import { pathToFileURL } from 'node:url';
import { createReadStream, realpathSync, statSync, mkdtempSync, mkdirSync, existsSync, rmSync, symlinkSync, readdirSync } from 'node:fs';
import { spawnSync, execFileSync } from 'node:child_process';
import { tmpdir } from 'node:os';
import { printable, withDeadline } from '../shared/basics.js';
import { userName } from '../shared/user-name.js';
import { compact, counted, skippedText, CorrectionError, pathText, bodyAsJson, labelled, errorText, time, identifiersText, keyReadings, verdictOf, totalOf, activityText, notDeletedText, notSearchedText } from '../shared/store.js';
import { toStoreError, storeOnRedis } from '../shared/redis.js';
import { postgresStore, migrationScript } from '../shared/postgres.js';
import { errorMonitor } from 'node:events';
import { isIP } from 'node:net';
import '../shared/transport.js';

/** `wrongCall` also covers a call that could not be carried out, such as on a missing file. */
const EXIT = { fine: 0, findings: 1, wrongCall: 2 };
/** A mistake in the arguments. It is printed with a pointer to the subcommand's help. */
class UsageError extends Error {
}
const SHARED_OPTIONS = {
    json: { type: 'boolean', help: 'Print JSON, one object a line' },
    help: { type: 'boolean', short: 'h', help: 'Print this help' },
};
function defineCommand(definition) {
    const options = { ...definition.options, ...SHARED_OPTIONS };
    return {
        name: definition.name,
        summary: definition.summary,
        async run(args) {
            const { values, positionals, tokens } = parse(args, options);
            if (values.help) {
                await createOutput(false).text(helpText$1({ ...definition, options }));
                return EXIT.fine;
            }
            refuseRepeats(tokens, options);
            countOperands(positionals, definition.operands);
            const output = createOutput(values.json === true || values.format === 'json');
            return definition.run({ operands: positionals, options: values, output });
        },
    };
}
function parse(args, options) {
    try {
        return parseArgs({ args, options, allowPositionals: true, tokens: true });
    }
    catch (error) {
        throw new UsageError(error.message.split(/\.\s/)[0]);
    }
}
/** `parseArgs` keeps the last value alone, so `--subject a --subject b` would pass over `a`. */
function refuseRepeats(tokens, options) {
    const given = new Map();
    for (const token of tokens) {
        if (token.kind !== 'option' || options[token.name].multiple)
            continue;
        if ((given.get(token.name) ?? token.value) !== token.value) {
            throw new UsageError(`--${token.name} is given twice, and takes one value`);
        }
        given.set(token.name, token.value);
    }
}
function countOperands(given, declared) {
    const missing = declared.filter((name) => !name.startsWith('['))[given.length];
    if (missing !== undefined)
        throw new UsageError(`${missing.replace('...', '')} is missing`);
    if (given.length > declared.length && !declared.some((name) => name.includes('...'))) {
        throw new UsageError(`Unexpected argument '${given[declared.length]}'`);
    }
}
function helpText$1(command) {
    const options = Object.entries(command.options).map(([name, option]) => {
        const short = option.short ? `-${option.short}, ` : '    ';
        const value = option.type === 'string' ? ` ${option.placeholder ?? 'VALUE'}` : '';
        const fallback = option.default === undefined ? '' : ` (default: ${option.default})`;
        return [`  ${short}--${name}${value}`, option.help + fallback];
    });
    return [
        command.summary,
        '',
        ['Usage: queue-contract', command.name, ...command.operands, '[options]'].join(' '),
        '',
        ...table(options),
        ...(command.details ? ['', ...command.details] : []),
    ];
}

/** A refused message, as `--json` prints it and as people read it. */
function describeFailure(saved, error) {
    const { file, line, body, deadLetterId, messageId } = saved;
    const details = issueDetails(error);
    const issues = error.issues.map((issue, i) => ({
        ...issue,
        ...position(saved, details[i].offset ?? error.offset),
    }));
    // Only the start of an oversized message was kept, so the error's byte count is too low.
    const isCutShort = body.length > anyJson.maxBytes;
    const message = isCutShort ? 'The message is over 16 MiB' : error.message;
    const origin = deadLetterId ? `dead letter ${deadLetterId}` : messageId && `message ${messageId}`;
    const hint = (origin ? undefined : fileHint(body, error)) ?? error.hint;
    const reported = issues.length > 0 && !isCutShort
        ? issues
        : [{ path: '', message, ...position(saved, error.offset) }];
    return {
        data: {
            type: 'failure',
            file,
            line,
            deadLetterId,
            messageId,
            code: error.code,
            message,
            issues: reported,
            hint,
        },
        lines: [
            ...reported.map((issue) => `${file}:${issue.line}:${issue.column}: ${error.code}` +
                `${issue.path && ` at ${issue.path}`}: ${issue.message}${origin ? ` (${origin})` : ''}`),
            ...(hint ? [`  hint: ${hint}`] : []),
        ],
    };
}
/** Converts a byte offset in the message to a line and column in the file. */
function position(saved, offset = 0) {
    const { line, column = 1, body, deadLetterId, messageId } = saved;
    // A dead letter's or SQS message's body is escaped in the file, so its offsets do not apply.
    if (deadLetterId || messageId)
        return { line, column: 1 };
    const within = lineAndColumn(body, offset);
    return {
        line: line + within.line - 1,
        column: within.column + (within.line === 1 ? column - 1 : 0),
    };
}

// Loads what a CONTRACT operand names: a built-in contract, a module's export, or a file.
const CONTRACT_HELP = [
    'A contract is a built-in name (weeklyDigest, userReminder), a contract file or a JSON Schema',
    '(invoice.json, invoice.yaml, all.json#/$defs/Invoice), an AsyncAPI message (asyncapi.yaml#Paid),',
    "or a JavaScript module's export (contracts.js, contracts.js#invoice). One type of a catalog is",
    'media.json#thumbnail, or contracts.js#media/thumbnail.',
];
const CATALOG_HELP = [
    ...CONTRACT_HELP,
    'It also takes a whole catalog, as a file or an export.',
];
/** For every subcommand that takes a contract. */
const CONTRACT_OPTIONS = {
    refs: {
        type: 'string',
        multiple: true,
        placeholder: 'DIR',
        help: 'Also look in this folder for what a $ref names, by $id or by path',
    },
    draft: {
        type: 'string',
        placeholder: 'N',
        help: `The draft of a schema that names none: ${DRAFT_NAMES}`,
    },
    'no-strict': {
        type: 'boolean',
        help: 'Only warn of a misspelled keyword, such as "requierd"',
    },
};
function loadOptions(options) {
    const { refs, draft, 'no-strict': isLenient } = options;
    if (draft !== undefined && !isDraft(draft))
        throw new UsageError(`--draft takes ${DRAFT_NAMES}`);
    return { refs, draft, strict: isLenient ? false : undefined };
}
/** For every subcommand that takes a folder of contracts. */
const FOLDER_OPTIONS = {
    ...CONTRACT_OPTIONS,
    exclude: {
        type: 'string',
        multiple: true,
        placeholder: 'PATH',
        help: 'Leave out this folder, file or FILE#Message',
    },
};
/** An excluded path may be relative to one of `folders`, or to the working directory. */
function findOptions(options, folders = []) {
    const excluded = (options.exclude ?? [])
        .flatMap((path) => [relative('.', path), ...folders.map((folder) => relative(folder, path))])
        .map((path) => path.replaceAll(sep, '/'));
    return { ...loadOptions(options), isExcluded: (location) => excluded.includes(location) };
}
const BUILT_IN = new Map(Object.entries({ weeklyDigest, userReminder }).flatMap(([name, contract]) => [
    [name, contract],
    [contract.name, contract],
]));
function contractSource(operand) {
    const contract = BUILT_IN.get(operand);
    if (contract)
        return { kind: 'built-in', contract };
    const [, path, exportName] = /^(.+\.[cm]?[jt]s)(?:#([\w$]+(?:\/.+)?))?$/.exec(operand) ?? [];
    return path ? { kind: 'module', path, exportName } : { kind: 'file', ...parseLocation(operand) };
}
async function loadContract(operand, options = {}) {
    return onlyContract(await loadContractOrCatalog(operand, options), operand);
}
/** Loads the contract or catalog with which `correct` and the console read a dead letter's body. */
async function loadReader(operand, options) {
    const loaded = await loadContractOrCatalog(operand, options);
    return isCatalog(loaded) ? { catalog: loaded } : { contract: loaded };
}
function onlyContract(loaded, operand) {
    if (!isCatalog(loaded))
        return loaded;
    const source = contractSource(operand);
    const before = source.kind === 'module' ? `${source.path}#${source.exportName ?? 'default'}/` : `${operand}#`;
    throw new Error(`${operand} is a catalog: choose a type, as in ${before}${loaded.types[0]}`);
}
async function loadContractOrCatalog(operand, options = {}) {
    const forFiles = loadOptions(options);
    const source = await existingSource(operand);
    if (source.kind === 'built-in')
        return source.contract;
    if (source.kind === 'module')
        return fromModule(source.path, source.exportName, operand);
    await checkOptions(forFiles);
    const repository = new Repository(forFiles);
    const catalog = await catalogDocumentAt(source, repository);
    if (catalog)
        return catalogIn(catalog, repository);
    return contractOf(await readSource(source, repository), source.path);
}
/**
 * Returns each job type's contract in the form that `findSources` gives, or undefined unless
 * `source` names a whole catalog.
 */
async function findInCatalog(source, label, options) {
    if (source.kind === 'built-in')
        return undefined;
    const repository = new Repository(options, options.nameOf);
    let document;
    if (source.kind === 'file')
        document = await catalogDocumentAt(source, repository);
    else {
        const loaded = await fromModule(source.path, source.exportName, label);
        const path = resolve$1(source.path);
        if (isCatalog(loaded))
            document = documentOf(loaded, path, repository.nameOf(path));
    }
    return document && contractsIn(document, 'catalog', '', repository);
}
async function existingSource(operand) {
    const source = contractSource(operand);
    if (source.kind === 'built-in')
        return source;
    await access(source.path).catch((error) => {
        const help = /[./\\]/.test(operand) ? [] : CONTRACT_HELP;
        throw new Error([fileError(source.path, error).message, ...help].join('\n'));
    });
    return source;
}
async function fromModule(path, fragment, label) {
    const [exportName, type] = fragment?.split(/\/(.*)/s) ?? [];
    const namespace = await import(pathToFileURL(path).href).catch((cause) => {
        const isTypeScript = cause?.code === 'ERR_UNKNOWN_FILE_EXTENSION';
        const advice = isTypeScript
            ? '\nThis Node.js cannot load TypeScript: name the built file.'
            : '';
        throw new Error(`${label} could not be loaded: ${cause?.message ?? cause}${advice}`, { cause });
    });
    // Node finds only some of a CommonJS module's exports by name; all are on its default export.
    const { 'module.exports': _, ...exported } = {
        ...(isDefinition(namespace.default) ? {} : namespace.default),
        ...namespace,
        ...(isDefinition(namespace.default?.default) && { default: namespace.default.default }),
    };
    const names = Object.keys(exported).filter((name) => isDefinition(exported[name]));
    const isOnlyOne = names.length === 1 && (exportName ?? 'default') === 'default';
    const chosen = isOnlyOne ? names[0] : (exportName ?? 'default');
    if (names.includes(chosen)) {
        const found = define(exported[chosen], label);
        if (type === undefined)
            return found;
        if (isCatalog(found) && found.types.includes(type))
            return found.contractFor(type);
        throw new Error(`${label}: ${chosen} is no catalog with the type ${type}`);
    }
    if (names.length === 0)
        throw new Error(`${label} exports no contract`);
    throw new Error(`${label}: choose a contract with ${names.map((n) => `#${n}`).join(' or ')}`);
}
function isDefinition(value) {
    if (typeof value !== 'object' || value === null)
        return false;
    return 'versions' in value || 'schema' in value || isCatalog(value);
}
function define(definition, label) {
    try {
        if (!isCatalog(definition))
            return isContract(definition) ? definition : defineContract(definition);
        // A catalog finds the mistakes in its contracts only when it compiles them.
        definition.toJSON();
        return definition;
    }
    catch (cause) {
        throw new Error(`${label}: ${cause.message}`, { cause });
    }
}

const MESSAGES_HELP = [
    'A file holds one message, JSON Lines, or pretty-printed messages one after another.',
    'Of what `dead-letters redrive --out` or `aws sqs receive-message` wrote, the bodies are read.',
    'With no FILE, or with -, it reads standard input.',
];
const MESSAGES_OPTIONS = {
    lines: { type: 'boolean', help: 'Take every line as a message, whatever it looks like' },
    array: { type: 'boolean', help: 'Take each item of a JSON array as a message' },
};
/** Text that marks an SQS record (with either `R` or `r`), and a line from `redrive --out`. */
const RECEIPT = Buffer.from('eceiptHandle"');
const REDRIVEN = Buffer.from('"deduplicationId"');
/** Streams the messages of `files`, a batch for each chunk read. An empty file is one empty message. */
async function* readMessages(files, { lines = false, array = false, contract }) {
    if (lines && array)
        throw new UsageError('Give --lines or --array, not both');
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
        function inFile(messages) {
            const saved = messages.map(({ line, column, body }) => ({ file, line, column, body }));
            if (!hasMarks)
                return saved;
            return saved.flatMap((one) => (unwrapsSqs && receivedFromSqs(one, file)) || { ...one, ...redrivenLetter(one.body) });
        }
        let isFirst = true;
        try {
            for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
                if (isFirst)
                    refuseOtherEncodings(chunk, file);
                isFirst = false;
                const searched = Buffer.concat([tail, chunk]);
                hasMarks ||= searched.includes(RECEIPT) || searched.includes(REDRIVEN);
                tail = searched.subarray(-REDRIVEN.length);
                yield inFile(splitter.push(chunk));
            }
        }
        catch (error) {
            throw fileError(file, error);
        }
        yield inFile(splitter.end());
    }
}
/** Extracts the dead letter from a line that `dead-letters redrive --out` wrote, if this is one. */
function redrivenLetter(line) {
    if (!line.includes(REDRIVEN))
        return undefined;
    const decoded = tryDecodeForConsume(line, anyJson);
    if (!decoded.ok)
        return undefined;
    const { id, consumer, reason, deduplicationId, type, body, bodyBase64 } = Object(decoded.value);
    const members = [id, consumer, reason, deduplicationId, body ?? bodyBase64];
    if (members.some((member) => typeof member !== 'string'))
        return undefined;
    const bytes = typeof body === 'string' ? Buffer.from(body) : Buffer.from(bodyBase64, 'base64');
    return { deadLetterId: id, type, body: bytes };
}
/** The messages in an answer to ReceiveMessage, in a Lambda event, or in a part of either. */
function receivedFromSqs(saved, file) {
    if (!saved.body.includes(RECEIPT))
        return undefined;
    const decoded = tryDecodeForConsume(saved.body, anyJson);
    if (!decoded.ok)
        return undefined;
    const { Messages, Records } = Object(decoded.value);
    const messages = [];
    let { line } = saved;
    let offset = 0;
    for (const record of [Messages ?? Records ?? decoded.value].flat().map(Object)) {
        const { MessageId, ReceiptHandle, Body } = record;
        const { messageId = MessageId, receiptHandle = ReceiptHandle, body = Body } = record;
        if ([messageId, receiptHandle, body].some((part) => typeof part !== 'string'))
            return undefined;
        const idAt = Math.max(offset, saved.body.indexOf(JSON.stringify(messageId), offset));
        line += lineAndColumn(saved.body.subarray(offset), idAt - offset).line - 1;
        offset = idAt + 1;
        const { StringValue, stringValue: type = StringValue } = Object((record.MessageAttributes ?? record.messageAttributes)?.type);
        messages.push({ file, line, messageId, type, body: Buffer.from(body) });
    }
    return messages.length > 0 ? messages : undefined;
}

// Finds the job type of a saved message, so that a catalog can check it.
const TYPES_HELP = 'With a catalog, each message is a job of the form { "name": TYPE, "data": ... }, unless --type is given.';
/** Unwraps a saved `{ name, data }` job into its payload and type. Other messages are unchanged. */
function asJob(saved) {
    if (saved.deadLetterId !== undefined || saved.messageId !== undefined)
        return saved;
    try {
        const { body: unwrapped, type } = unwrapEnvelope(saved.body, JOB);
        const { offset, quotedLength } = locateData(saved.body);
        // An envelope takes a string for a message's JSON text, but a job's string is the message.
        const body = quotedLength ? saved.body.subarray(offset, offset + quotedLength) : unwrapped;
        const { line, column } = lineAndColumn(saved.body, offset);
        const start = line === 1 ? (saved.column ?? 1) - 1 : 0;
        return { ...saved, body, type, line: saved.line + line - 1, column: start + column };
    }
    catch (fault) {
        if (!(fault instanceof InvalidMessageError))
            throw fault;
        return lacksName(saved.body) ? saved : { ...saved, fault };
    }
}
const JOB = { payload: '/data', type: '/name' };
/** Whether this is JSON without a `name`, which is more likely a bare payload than a broken job. */
function lacksName(body) {
    try {
        return unwrapEnvelope(body, { ...JOB, payload: '' }).type === undefined;
    }
    catch {
        return false;
    }
}
/** Finds the value of `data` in a well-formed job. `quotedLength` is 0 unless it is a string. */
function locateData(job) {
    // Latin-1 has one character for each byte, so an index in the text is an offset in the job.
    const text = job.toString('latin1');
    let depth = 0;
    let key = '';
    let offset = 0;
    for (; offset < text.length; offset++) {
        const char = text[offset];
        if (char === '"') {
            key = text.slice(offset, endOfString(text, offset));
            offset += key.length - 1;
        }
        else if (char === '{' || char === '[')
            depth++;
        else if (char === '}' || char === ']')
            depth--;
        else if (char === ':' && depth === 1 && JSON.parse(key) === 'data')
            break;
    }
    offset += 1 + text.slice(offset + 1).search(/\S/);
    return { offset, quotedLength: text[offset] === '"' ? endOfString(text, offset) - offset : 0 };
}
/** A regular expression would run out of stack on a string with millions of escapes. */
function endOfString(text, start) {
    let at = start + 1;
    while (at < text.length && text[at] !== '"')
        at += text[at] === '\\' ? 2 : 1;
    return at + 1;
}

const check = defineCommand({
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
        function findError(message) {
            const own = isCatalog(contract) ? contract.contractFor(message.type) : contract;
            return faultIn(message, own, options.publish === true);
        }
        // Skip stack traces. None is ever printed, and in a dead-letter export every line makes an
        // error.
        Reflect.set(Error, 'stackTraceLimit', 0);
        const codes = {};
        let checked = 0;
        let refused = 0;
        let mayMistakeLists = only !== undefined && omitsType(only);
        let mayLackTypes = catalog !== undefined;
        for await (const batch of readMessages(files, { ...options, contract: only })) {
            const failures = [];
            const messages = catalog ? batch.map(asJob) : batch;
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
                if (!error)
                    continue;
                refused += 1;
                codes[error.code] = (codes[error.code] ?? 0) + 1;
                if (!options.quiet)
                    failures.push(describeFailure(message, error));
            }
            await output.results(failures);
            output.progress(`${count(checked)} checked, ${count(refused)} refused`);
        }
        const valid = checked - refused;
        const byCode = Object.entries(codes).sort(([, a], [, b]) => b - a);
        await output.result({ type: 'summary', contract: contract.name, checked, valid, refused, codes }, [
            ...(refused > 0 && !options.quiet ? [''] : []),
            `${contract.name}: ${count(checked)} checked, ${count(valid)} valid, ${count(refused)} refused`,
            ...table(byCode.map(([code, times]) => [`  ${code}`, count(times)])),
        ]);
        return refused > 0 ? EXIT.findings : EXIT.fine;
    },
});
function ofType(loaded, type) {
    if (type === undefined)
        return loaded;
    if (!isCatalog(loaded))
        throw new UsageError('--type needs a catalog');
    if (loaded.types.includes(type))
        return loaded.contractFor(type);
    throw new UsageError(`--type takes ${loaded.types.join(', ')}`);
}
/** Whether the schema omits `type`, and so accepts any array without checking its items. */
function omitsType({ schema }) {
    return ['type', 'items', 'prefixItems'].every((keyword) => schema && !(keyword in schema));
}
function faultIn({ body, deadLetterId, messageId }, contract, asProducer) {
    let sent = body;
    // A pretty-printed message is measured as it would be sent, without its whitespace.
    const isAsQueued = deadLetterId !== undefined || messageId !== undefined;
    if (!isAsQueued && body.length > contract.maxBytes && body.includes('\n')) {
        const read = tryDecodeForConsume(body, anyPayload);
        if (!read.ok)
            return read.error;
        sent = encodeForPublish(read.value, anyPayload);
    }
    const decoded = tryDecodeForConsume(sent, contract);
    // A producer is given the schema's input. What decode returns may be stripped or transformed.
    const result = decoded.ok && asProducer
        ? tryEncodeForPublish(decodeForConsume(sent, anyPayload), contract)
        : decoded;
    return result.ok ? undefined : result.error;
}

let mutesContracts = false;
/**
 * Prints each process warning once, escaped. Node would print a contract's warnings unescaped, and
 * again for each derived contract.
 */
function printWarnings(output) {
    const warned = new Set();
    process.removeAllListeners('warning').on('warning', ({ name, message }) => {
        if (warned.has(message) || (mutesContracts && name === 'ContractWarning'))
            return;
        output.warn(`warning: ${message}`);
        warned.add(message);
    });
}
/** Hides contract warnings. In a whole folder, hundreds of them would bury the result. */
function muteContractWarnings() {
    mutesContracts = true;
}

// Finds which deployed contract each proposed one takes the place of.
/**
 * Pairs contracts by location. The rest are paired by `IDENTITIES`, which detect a moved contract.
 */
function pairUp(deployed, proposed) {
    const [before, after] = [deployed, proposed].map((side) => new Map(side.map((found) => [found.location, found])));
    // A file that cannot be read stands for all the contracts that it may hold.
    const brokenFile = (side, { name }) => side.get(name)?.error && side.get(name);
    const partners = new Map(proposed.map((found) => [found, before.get(found.location)]));
    const gone = new Set(deployed.filter((found) => !after.has(found.location) && !brokenFile(after, found)));
    for (const found of proposed) {
        const broken = partners.get(found) ? undefined : brokenFile(before, found);
        if (!broken)
            continue;
        partners.set(found, broken);
        gone.delete(broken);
    }
    for (const identify of IDENTITIES) {
        const arrived = proposed.filter((found) => !partners.get(found));
        const origins = byUniqueIdentity(gone, (found) => identify(found, 'deployed'));
        if (origins.size === 0)
            continue;
        for (const [identity, found] of byUniqueIdentity(arrived, (it) => identify(it, 'proposed'))) {
            const origin = origins.get(identity);
            if (origin && !partners.get(found) && gone.delete(origin))
                partners.set(found, origin);
        }
    }
    const pairs = [...partners].map(([found, partner]) => [partner, found]);
    for (const found of gone)
        pairs.push([found, undefined]);
    // A definition that other contracts refer to is judged as part of those contracts.
    return pairs.filter((pair) => pair.some((found) => found && (found.error || !isOnlyAPart(found))));
}
function isOfCatalog(found) {
    return !found.error && found.kind === 'catalog';
}
/** Returns the end of a contract's location, from the `#` that follows the file's name. */
const fragmentOf = ({ location, name }) => location.slice(name.length);
/** Each returns a contract's identity, a list of several, or a falsy value if it has none. */
const IDENTITIES = [
    ({ source: { place } }) => outlineOf(place.document).resources.get(place.pointer)?.uri,
    // A schema without a title is named after its file, such as `created`, which is too weak a match.
    ({ kind, source }) => (kind !== 'schema' || valueAt(source.place).title) &&
        `${kind} ${source.definition.name}`,
    ({ source: { definition } }, side) => [side === 'deployed' && definition.name, definition.formerNames].flat(),
    ({ source }) => JSON.stringify(source.definition),
    // An AsyncAPI message's key is never sent, so a renamed message is matched by channels and
    // payload.
    ({ name, source: { carriage, definition } }) => carriage?.addresses.length && JSON.stringify([name, carriage.addresses, definition.schema]),
];
function byUniqueIdentity(contracts, identify) {
    const byIdentity = new Map();
    for (const found of contracts) {
        if (found.error)
            continue;
        for (const own of new Set([identify(found)].flat().filter(Boolean))) {
            // A catalog's file may move, but the job type must match, since the type selects the handler.
            const identity = isOfCatalog(found) ? own + fragmentOf(found) : own;
            byIdentity.set(identity, byIdentity.has(identity) ? undefined : found);
        }
    }
    return new Map([...byIdentity].filter((entry) => entry[1] !== undefined));
}

const NEW_TYPE = {
    code: 'UNKNOWN_TYPE',
    breaks: 'old-consumers',
    path: '',
    message: 'the type is new, so deployed consumers do not know it',
};
/**
 * Returns a function that reports a type which its catalog's deployed consumers do not know. A new
 * catalog has no consumers to break.
 */
function newTypesAmong(pairs) {
    const [deployed, proposed] = [0, 1].map((side) => pairs.flatMap((pair) => pair[side] ?? []));
    const locations = new Set(deployed.map(({ location }) => location));
    const proposedFiles = new Set(proposed.map(({ name }) => name));
    const deployedTypes = deployed.filter(isOfCatalog);
    const known = new Map();
    /** A catalog is recognised by its file, by its name, or else by the types that it has kept. */
    function formerFiles({ name: file, catalog }) {
        const inFile = deployedTypes.filter((type) => type.name === file);
        const ofName = deployedTypes.filter((type) => type.catalog === catalog);
        const kept = pairs.flatMap(([before, after]) => after?.name === file && before && !proposedFiles.has(before.name) ? before : []);
        const choices = [
            inFile.filter((type) => type.catalog === catalog),
            ofName,
            inFile,
            kept.filter(isOfCatalog),
        ];
        return [...new Set(choices.find(({ length }) => length > 0)?.map(({ name }) => name))];
    }
    return (type) => {
        const files = isOfCatalog(type) ? cached(known, type.name, () => formerFiles(type)) : [];
        return files.some((file) => !locations.has(file + fragmentOf(type))) ? [NEW_TYPE] : [];
    };
}

// Judges what AsyncAPI says about a message beside its payload: its channels and its headers.
function lostChannels(before, after) {
    const lost = before.addresses.filter((address) => !after.addresses.includes(address));
    return lost.map((address) => ({
        code: 'MEANING_CHANGED',
        breaks: 'both',
        path: '',
        message: `The message is no longer on the channel ${JSON.stringify(address)}, so those that are queued there, or still sent there, would be stranded.`,
        hint: 'Keep it on both channels until the old one has drained. Then accept this with --allow meaning-changed.',
    }));
}
const addressesOf = (found) => !found || found.error ? [] : (found.source.carriage?.addresses ?? []);
/** Lists the files in which each channel carries a message, by the channel's address. */
function filesByAddress(contracts) {
    const files = new Map();
    for (const found of contracts) {
        for (const address of addressesOf(found))
            cached(files, address, () => new Set()).add(found.name);
    }
    return files;
}
/**
 * Returns a function that reports a message which was added to a deployed channel. A new channel
 * has no consumers to break.
 */
function joinedChannelsAmong(pairs) {
    const [deployed, proposed] = [0, 1].map((side) => filesByAddress(pairs.flatMap((pair) => pair[side] ?? [])));
    // Two files may use one address on different brokers. So a channel of another file counts only
    // if it has left that file, as it does when the file is renamed or split.
    const isDeployed = (address, ownFiles) => [...(deployed.get(address) ?? [])].some((file) => ownFiles.includes(file) || !proposed.get(address)?.has(file));
    return (before, after) => addressesOf(after)
        .filter((it) => !addressesOf(before).includes(it) && isDeployed(it, [before?.name, after.name]))
        .map((address) => ({
        code: 'SCHEMA_VIOLATION',
        breaks: 'old-consumers',
        path: '',
        message: `The channel ${JSON.stringify(address)} now carries this message too, which its deployed consumers do not know.`,
    }));
}
function headerFindings(before, after, check) {
    if (isDeepStrictEqual(before.headers, after.headers))
        return [];
    const [from, to] = [before, after].map(({ headers }) => uncheckedContract(headers.definition));
    return [
        ...check(from, to).findings,
        ...unreadOnlyIn(before, after).map(unproven('deployed', 'old-consumers')),
        ...unreadOnlyIn(after, before).map(unproven('proposed', 'new-consumers')),
    ].map((finding) => ({ ...finding, message: `Headers: ${finding.message}` }));
}
function unreadOnlyIn(own, other) {
    const isShared = (part) => other.headers.unread.some((it) => isDeepStrictEqual(it, part));
    return own.headers.unread.filter((part) => !isShared(part));
}
/** A part that only one side has may refuse the headers that the other side sends. */
function unproven(side, breaks) {
    return ({ what }) => ({
        code: 'UNPROVEN',
        breaks,
        path: '',
        message: `The ${side} message has ${what}, which cannot be read, so the change cannot be judged.`,
        hint: 'Nothing is fetched. Name the folder that holds a remote schema with --refs.',
    });
}

/**
 * Recomputes the deploy order after the command has added findings, or `--allow` has removed some.
 */
function safeOrder(findings) {
    const [side, ...others] = new Set(findings.map(({ breaks }) => breaks));
    if (side === undefined)
        return 'any';
    if (side === 'both' || others.length > 0)
        return 'none';
    return side === 'old-consumers' ? 'consumers-first' : 'producers-first';
}

// Judges how each contract has changed between the deployed folder and the proposed one.
/** `mended` means that the proposed contract can be read, but the deployed one could not. */
const STATUSES = [
    'unchanged',
    'added',
    'changed',
    'removed',
    'mended',
    'unreadable',
];
async function prove(deployed, proposed) {
    // The prover is large, and a run without changes does not need it.
    const { checkCompatibility } = await import('../shared/compat.js');
    // A name derived from a file's name, a title or a key is incidental, so a change to it is no
    // rename.
    const isNamed = [deployed, proposed].every(({ source }) => !source?.hasDerivedName);
    const { name, formerNames } = proposed.contract.toJSON();
    const from = isNamed
        ? deployed.contract
        : uncheckedContract({ ...deployed.contract.toJSON(), name, formerNames });
    const ofPayload = checkCompatibility(from, proposed.contract);
    const [before, after] = [deployed.source?.carriage, proposed.source?.carriage];
    if (!before || !after)
        return ofPayload;
    const findings = [
        ...ofPayload.findings,
        ...lostChannels(before, after),
        ...headerFindings(before, after, checkCompatibility),
    ];
    return { deployOrder: safeOrder(findings), findings };
}
/**
 * Gives each finding its file and line, and lists the changed files other than the contract's own.
 */
async function explain(findings, sources, own) {
    const changed = changedDocuments(...sources);
    const files = new Set([...changed.keys()].map(({ file }) => file));
    const located = [];
    for (const finding of findings) {
        const place = await placeOfField(sources[1], finding, changed);
        located.push({ ...finding, ...(place ? await positionOf(place) : own) });
    }
    return { through: [...files].filter((file) => file !== own.file).sort(), findings: located };
}
/**
 * Returns a function that judges one of `pairs`. It needs them all to know the deployed channels
 * and catalogs. `whenDeployed` is a phrase such as "at main", which prefixes an error in a deployed
 * file.
 */
function judgeAmong(pairs, whenDeployed) {
    const [joinedChannels, newType] = [joinedChannelsAmong(pairs), newTypesAmong(pairs)];
    return async (pair) => {
        const change = await judgeContract(pair, whenDeployed);
        const [before, after] = pair;
        if (!after || after.error || change.status === 'unreadable')
            return change;
        const arrivals = [...joinedChannels(before, after), ...newType(after)];
        if (arrivals.length === 0)
            return change;
        const own = await positionOf(after.source.place);
        const findings = [...(change.findings ?? []), ...arrivals.map((one) => ({ ...one, ...own }))];
        const status = change.status === 'unchanged' ? 'changed' : change.status;
        return { ...change, ...own, status, deployOrder: safeOrder(findings), findings };
    };
}
async function judgeContract([deployed, proposed], whenDeployed) {
    if (!proposed)
        return removal(deployed);
    const { location, file } = proposed;
    try {
        if (proposed.error)
            throw proposed.error;
        const { source } = proposed;
        const hasMoved = deployed && !deployed.error && deployed.location !== location;
        const movedFrom = hasMoved ? deployed.location : undefined;
        const about = { location, contract: source.definition.name, movedFrom, file };
        if (deployed && !deployed.error && isSame(deployed.source, source)) {
            await contractOf(source, file);
            return { status: 'unchanged', ...about };
        }
        const own = await positionOf(source.place);
        const proved = deployed && (await proveOrFindFault(deployed, proposed));
        if (!proved) {
            await contractOf(source, file);
            return { status: 'added', ...about, ...own };
        }
        if (proved instanceof Error) {
            return { status: 'mended', ...about, ...own, error: `${whenDeployed}, ${proved.message}` };
        }
        const explained = await explain(proved.findings, [deployed.source, source], own);
        return { status: 'changed', ...about, ...own, deployOrder: proved.deployOrder, ...explained };
    }
    catch (error) {
        const position = error instanceof FileFault ? error.position : { file };
        return { status: 'unreadable', location, ...position, error: error.message };
    }
}
function isSame(before, after) {
    const [one, other] = [before, after].map(({ definition, carriage, hasDerivedName }) => ({
        ...definition,
        name: hasDerivedName ? undefined : definition.name,
        carriage,
    }));
    return isDeepStrictEqual(one, other);
}
function removal(found) {
    const { location, file } = found;
    if (found.error)
        return { status: 'removed', location, file };
    const contract = found.source.definition.name;
    return { status: 'removed', location, file, contract, wasShared: found.isShared || undefined };
}
/**
 * Compares two contracts. An error in the deployed contract is returned, and an error in the
 * proposed one is thrown. The prover compiles both itself, so they are compiled here only to
 * explain why the prover failed.
 */
async function proveOrFindFault(deployed, proposed) {
    if (!deployed.error) {
        const [from, to] = [deployed, proposed].map(({ source }) => ({
            contract: uncheckedContract(source.definition),
            source,
        }));
        const proved = await prove(from, to).catch(() => undefined);
        if (proved)
            return proved;
    }
    const after = await contractOf(proposed.source, proposed.file);
    if (deployed.error)
        return deployed.error;
    return contractOf(deployed.source, deployed.file).then((contract) => prove({ contract, source: deployed.source }, { ...proposed, contract: after }), (fault) => fault);
}

// Finds where a folder's files were on the other side of a comparison, if it has been renamed.
/**
 * Returns the folders that held the files which `folder` holds now, with the likeliest first.
 * `vanished` lists the other side's files that have no counterpart at the same path.
 */
async function formerFolders(folder, vanished) {
    if (vanished.length === 0)
        return [];
    const byMark = new Map();
    for (const document of vanished) {
        for (const mark of marksOf(document))
            cached(byMark, mark, () => []).push(document.path);
    }
    const votes = new Map();
    for (const { name, path } of await listFiles(folder)) {
        const marks = (await readAll([path])).flatMap(marksOf);
        const namesakes = vanished.filter((it) => it.path.endsWith(join(sep, name)));
        const origins = [
            ...namesakes.map((it) => it.path),
            ...marks.flatMap((it) => byMark.get(it) ?? []),
        ];
        for (const origin of origins) {
            const former = withoutSubfolders(dirname(origin), dirname(name));
            votes.set(former, (votes.get(former) ?? 0) + 1);
        }
    }
    return [...votes].sort(([, a], [, b]) => b - a).map(([former]) => former);
}
/** Reads the files that can be read. Any other has nothing by which it could be recognised. */
async function readAll(paths) {
    const documents = [];
    for (const path of paths) {
        const document = await readDocument(path, path).catch(() => undefined);
        if (document)
            documents.push(document);
    }
    return documents;
}
const holdsContracts = ({ value, path }) => Boolean(kindAmongOthers(value, path));
/** Lists what a file is recognised by under another name: its `$id`s, its names and its content. */
function marksOf(document) {
    const { value } = document;
    if (!isMembers(value))
        return [];
    const ids = [...outlineOf(document).resources.values()].map(({ uri }) => uri);
    const names = [value.title, value.name, value.formerNames, Object(value.info).title].flat();
    return [...ids, ...names.filter((name) => typeof name === 'string'), JSON.stringify(value)];
}
/** Removes from the end of `former` the subfolders that the file is still in. */
function withoutSubfolders(former, subfolder) {
    const isKept = subfolder !== '.' && basename(former) === basename(subfolder);
    return isKept ? withoutSubfolders(dirname(former), dirname(subfolder)) : former;
}

// Copies files of a git commit to a temporary folder. The repository and its index stay untouched.
const MAY_BE_NAMED = /\.(json|ya?ml)$|schema/i;
const [LINK, SUBMODULE] = ['120000', '160000'];
async function withCheckout({ ref, path: named, refs = [], isWhole }, use) {
    const path = realpathSync(named);
    const folder = statSync(path).isDirectory() ? path : dirname(path);
    const notTracked = `${named} is not in a git repository`;
    const root = realpathSync(git(folder, ['rev-parse', '--show-toplevel'], notTracked));
    const unknownRef = `git does not know '${ref}'. In a shallow clone, fetch it first`;
    const commit = git(root, ['rev-parse', '--verify', '--end-of-options', `${ref}^{commit}`], unknownRef);
    const folders = [refs].flat().map((folder) => realpathSync(folder));
    const isWanted = (file) => isWhole ||
        MAY_BE_NAMED.test(relative(root, file)) ||
        [path, ...folders].some((wanted) => isWithin(wanted, file));
    const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'queue-contract-')));
    const copy = join(scratch, 'tree');
    const inCopy = (today) => join(copy, relative(root, today));
    const env = { ...process.env, GIT_INDEX_FILE: join(scratch, 'index'), GIT_LFS_SKIP_SMUDGE: '1' };
    const inWorkingTree = (file) => join(root, relative(copy, file));
    const copied = [];
    function checkOut(top, commit) {
        const failed = `git could not check out ${ref}`;
        git(top, ['read-tree', commit], failed, { env });
        const listed = git(top, ['ls-files', '--stage', '-z'], failed, { env });
        const entries = [...listed.matchAll(/(\d+) (\w+) \d\t([^\0]+)/g)];
        const names = entries
            .filter(([, mode, , name]) => mode === LINK || isWanted(join(top, name)))
            .map(([, , , name]) => name);
        for (const name of names)
            copied.push(inCopy(join(top, name)));
        const input = names.map((name) => `${name}\0`).join('');
        const prefix = `--prefix=${inCopy(top)}/`;
        git(top, ['checkout-index', '--stdin', '-z', prefix], failed, { env, input });
        for (const [, , pinned, name] of entries.filter(([, mode]) => mode === SUBMODULE)) {
            const submodule = join(top, name);
            if (hasCommit(submodule, pinned))
                checkOut(submodule, pinned);
            else if ([path, ...folders].some((at) => isWithin(submodule, at) || isWithin(at, submodule))) {
                // A submodule that is not checked out has no files on either side.
                if (!existsSync(join(submodule, '.git')))
                    continue;
                throw new Error(`The submodule ${name} lacks ${pinned}, its commit at ${ref}: fetch it`);
            }
        }
    }
    try {
        mkdirSync(copy);
        checkOut(root, commit);
        linkPackages(folder, root, copy);
        const isKept = (file) => isRealFile(inWorkingTree(file));
        const vanished = () => readAll(copied.filter((file) => MAY_BE_NAMED.test(relative(copy, file)) && !isKept(file) && isRealFile(file)));
        async function asItWas(folder) {
            if (!isWithin(root, folder) || isInstalled(root, folder))
                return [folder];
            if (existsSync(inCopy(folder)))
                return [inCopy(folder)];
            // A folder that the commit lacks was renamed, or else downloaded. So the current one is
            // searched last.
            return [...(await formerFolders(folder, await vanished())), folder];
        }
        return await use({
            path: inCopy(path),
            refs: (await Promise.all(folders.map(asItWas))).flat(),
            vanished,
            isKept,
            nameOf: (file) => displayName(isWithin(copy, file) ? inWorkingTree(file) : file),
        });
    }
    finally {
        rmSync(scratch, { recursive: true });
    }
}
/** A link may have been left in the place of a renamed folder, and does not count as its files. */
const isRealFile = (path) => existsSync(path) && realpathSync(path) === path && statSync(path).isFile();
const isInstalled = (root, path) => relative(root, path).split(/[/\\]/).includes('node_modules');
function hasCommit(submodule, commit) {
    const options = { cwd: submodule, stdio: 'ignore' };
    return spawnSync('git', ['cat-file', '-e', `${commit}^{commit}`], options).status === 0;
}
function repositoryRoot(cwd) {
    const { status, stdout } = spawnSync('git', ['rev-parse', '--show-toplevel'], { cwd });
    return status === 0 ? realpathSync(stdout.toString().trimEnd()) : undefined;
}
/** Lists the paths that git ignores. Build output would otherwise count as added on every run. */
function ignoredByGit(folder) {
    const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
    if (spawnSync('git', ['check-ignore', '--quiet', '.'], { cwd: folder }).status === 0) {
        throw new Error(`git ignores ${folder}, so no commit has it to compare with`);
    }
    const listed = git(folder, args, `${folder} is not in a git repository`);
    return new Set(listed.split(/\/?\0/));
}
/**
 * Links the packages that are installed for `folder` into the copy. A package from the same
 * repository is linked to its own copy. Otherwise both sides would use the current package, and a
 * change to it would go unnoticed.
 */
function linkPackages(folder, root, copy) {
    const inCopy = (path) => isWithin(root, path) && !isInstalled(root, path) ? join(copy, relative(root, path)) : undefined;
    const installed = join(folder, 'node_modules');
    for (const name of packageNames(installed)) {
        const link = join(inCopy(folder) ?? dirname(copy), 'node_modules', name);
        if (existsSync(link) || !existsSync(join(installed, name)))
            continue;
        const target = realpathSync(join(installed, name));
        mkdirSync(dirname(link), { recursive: true });
        symlinkSync(inCopy(target) ?? target, link, 'junction');
    }
    if (dirname(folder) !== folder)
        linkPackages(dirname(folder), root, copy);
}
function packageNames(folder) {
    if (!existsSync(folder))
        return [];
    return readdirSync(folder)
        .filter((name) => !name.startsWith('.'))
        .flatMap((name) => name.startsWith('@') ? readdirSync(join(folder, name)).map((n) => join(name, n)) : [name]);
}
function git(cwd, args, onFailure, more = {}) {
    try {
        const output = execFileSync('git', args, { cwd, stdio: 'pipe', maxBuffer: Infinity, ...more });
        return output.toString().trimEnd();
    }
    catch (cause) {
        const gitOutput = cause.stderr?.toString().trimEnd();
        throw new Error(gitOutput === undefined ? '--against needs git' : `${onFailure}\n${gitOutput}`, {
            cause,
        });
    }
}

const ADVICE = {
    any: 'Producers and consumers can be deployed in any order.',
    'consumers-first': 'Deploy every consumer before any producer.',
    'producers-first': 'Deploy every producer, let the queue drain, then deploy the consumers.',
    none: 'No order is safe. Put the change in a new version, and leave the old one as it is.',
};
const TITLES = {
    'old-consumers': 'Deployed consumers would refuse new messages',
    'new-consumers': 'New consumers would refuse deployed messages',
    both: 'No deploy order is safe',
};
const LONGEST_EXAMPLE = 400;
const OTHERS_SHOWN = 5;
/** The `--allow` value for each kind of finding that a person may judge to be harmless. */
const ALLOWANCES = {
    UNPROVEN: 'unproven',
    MEANING_CHANGED: 'meaning-changed',
};
function passes({ status, findings = [], wasShared }, allowed) {
    if (status === 'removed')
        return wasShared || allowed.includes('removed');
    if (status === 'mended')
        return allowed.includes('mended');
    const left = findings.filter(({ code }) => !allowed.includes(ALLOWANCES[code]));
    const order = safeOrder(left);
    return status !== 'unreadable' && (order === 'any' || allowed.includes(order));
}
function createReport(all, allowed) {
    const changes = all
        .filter(({ status, movedFrom }) => status !== 'unchanged' || movedFrom)
        .map((change) => ({ ...change, passes: passes(change, allowed) }))
        .sort((a, b) => (a.location < b.location ? -1 : 1));
    const byStatus = STATUSES.map((status) => [
        status,
        all.filter((c) => c.status === status).length,
    ]);
    const failed = changes.filter((change) => !change.passes).length;
    const totals = { contracts: all.length, ...Object.fromEntries(byStatus), failed };
    return { changes, problems: problemsOf(changes), totals };
}
function problemsOf(changes) {
    const problems = new Map();
    function add(cause, problem, field = '') {
        const key = JSON.stringify([problem.title, problem.passes, ...cause]);
        problems.get(key)?.others.push(`${problem.location} ${field}`.trim());
        cached(problems, key, () => ({ ...problem, others: [] }));
    }
    for (const { status, location, file, line, error, findings = [], passes } of changes) {
        const common = { location, file, line, passes };
        if (error && status === 'mended') {
            const advice = passes ? [] : ['If no queued message is at risk, pass --allow mended.'];
            add([error], { ...common, title: 'Not compared', details: [error, ...advice] });
        }
        else if (error) {
            add([error], { ...common, title: 'Cannot be read', details: [error] });
        }
        if (status === 'removed' && !passes) {
            const advice = 'Once none of its messages is queued or sent, pass --allow removed.';
            add([location], { ...common, title: 'Removed', details: [advice] });
        }
        for (const finding of findings) {
            const { file, line, path, version, message, code, breaks } = finding;
            const title = code === 'UNPROVEN' ? 'Not proved safe' : TITLES[breaks];
            const field = path.slice(path.lastIndexOf('/'));
            const cause = [file, line, version, breaks, message.replace(path, field)];
            add(cause, { ...common, file, line, title, details: describeFinding(finding) }, path);
        }
    }
    return [...problems.values()].sort((a, b) => Number(a.passes) - Number(b.passes));
}
function describeFinding({ version, message, example, hint }) {
    const lines = [`${version === undefined ? '' : `version ${version}: `}${message}`];
    if (example !== undefined) {
        const text = JSON.stringify(example);
        const cut = text.length > LONGEST_EXAMPLE ? '... (--json prints all of it)' : '';
        lines.push(`  example: ${text.slice(0, LONGEST_EXAMPLE)}${cut}`);
    }
    return hint ? [...lines, `  hint: ${hint}`] : lines;
}
function describeOthers({ others }, quote = String) {
    const more = others.length > OTHERS_SHOWN ? ` and ${count(others.length - OTHERS_SHOWN)} more` : '';
    const shown = others.slice(0, OTHERS_SHOWN).map(quote);
    return others.length > 0 ? [`also in ${shown.join(', ')}${more}`] : [];
}
/** Returns the remarks that are printed after a contract's status and location. */
function remarksOn(change, quote = String) {
    const { deployOrder, through = [], movedFrom, wasShared } = change;
    const isAllowed = change.passes && !passes(change, []);
    return [
        deployOrder && `deploy order ${deployOrder}`,
        wasShared ? 'shared, and judged in the contracts that used it' : isAllowed && 'allowed',
        through.length > 0 && `through ${through.map(quote).join(', ')}`,
        movedFrom && `moved from ${quote(movedFrom)}`,
    ]
        .filter(Boolean)
        .join(', ');
}
/** The summary holds no text from users' files, so it needs no escaping. */
function summaryOf({ totals }) {
    const { contracts, failed } = totals;
    const parts = STATUSES.filter((status) => totals[status] > 0).map((status) => `${count(totals[status])} ${status}`);
    const verdict = failed > 0 ? `${count(failed)} failed` : 'Passed';
    return `${count(contracts)} contract${contracts === 1 ? '' : 's'}: ${parts.join(', ')}. ${verdict}.`;
}
function adviceOf({ changes }) {
    const orders = new Set(changes.map(({ deployOrder }) => deployOrder));
    return Object.entries(ADVICE)
        .filter(([order]) => order !== 'any' && orders.has(order))
        .map(([order, advice]) => `${order}: ${advice}`);
}

// Lays a report out for a terminal, for GitHub's annotations, or for a comment on a pull request.
const placeOf = ({ file, line }) => (line ? `${file}:${line}` : file);
function text(report) {
    const { changes, problems } = report;
    return [
        ...table(changes.map((change) => [change.status, change.location, remarksOn(change)])),
        ...problems.flatMap((problem) => [
            '',
            `${placeOf(problem)}: ${problem.title}: ${problem.location}`,
            ...[...problem.details, ...describeOthers(problem)].map((line) => `  ${line}`),
        ]),
        ...(changes.length > 0 ? [''] : []),
        ...adviceOf(report),
        summaryOf(report),
    ];
}
/**
 * GitHub's runner looks for commands in every line. To prevent injection, text from users' files
 * appears only escaped, inside a command.
 */
function github(report, folder) {
    const root = repositoryRoot(folder) ?? repositoryRoot('.') ?? '.';
    const escaped = (text, special) => printable(text.replace(special, encodeURIComponent));
    function annotation(level, about, lines) {
        const file = relative(root, about.file).replaceAll(sep, '/');
        const properties = Object.entries({ file, line: about.line ?? 1, title: about.title }).map(([name, value]) => `${name}=${escaped(String(value), /[%:,\r\n]/g)}`);
        const message = lines.map((line) => escaped(line, /%/g)).join('%0A');
        return `::${level} ${properties.join(',')}::${message}`;
    }
    const changes = new Map(report.changes.map((change) => [change.location, change]));
    const headline = (location) => {
        const change = changes.get(location);
        return [location, change && remarksOn(change)].filter(Boolean).join(': ');
    };
    return [
        ...report.problems.map((problem) => annotation(problem.passes ? 'warning' : 'error', problem, [
            headline(problem.location),
            ...problem.details,
            ...describeOthers(problem),
        ])),
        ...report.changes
            .filter(({ passes, findings = [] }) => passes && findings.length === 0)
            .map((change) => annotation('notice', { ...change, title: `Contract ${change.status}` }, [
            headline(change.location),
        ])),
        ...adviceOf(report),
        summaryOf(report),
    ];
}
/** GitHub refuses a comment of over 65,536 characters, and there are two lists. */
const LONGEST_LIST = 30_000;
function markdown(report) {
    const changes = report.changes
        .toSorted((a, b) => Number(a.passes) - Number(b.passes))
        .map((change) => {
        const status = change.passes ? change.status : `**${change.status}**`;
        const parts = [`- ${status} ${code(change.location)}`, remarksOn(change, code)];
        return [parts.filter(Boolean).join(': ')];
    });
    const problems = report.problems.map((problem) => [
        `- **${problem.title}**: ${code(problem.location)}, at ${code(placeOf(problem))}`,
        ...problem.details.map((line) => `  - ${code(line.trim())}`),
        ...describeOthers(problem, code).map((line) => `  - ${line}`),
    ]);
    return [
        `### ${summaryOf(report)}`,
        ...adviceOf(report).flatMap((advice) => ['', advice]),
        ...section('Findings', problems),
        ...section('Changes', changes),
    ];
}
function section(heading, items) {
    let room = LONGEST_LIST;
    const shown = items.filter((lines) => {
        room -= lines.join('\n').length + 1;
        return room >= 0;
    });
    const more = shown.length < items.length ? [`- and ${items.length - shown.length} more`] : [];
    return items.length > 0 ? ['', `#### ${heading}`, '', ...shown.flat(), ...more] : [];
}
/**
 * Wraps text in a Markdown code span, the only place where HTML, links and mentions are all inert.
 */
function code(text) {
    const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
    const [fence, padding] = ['`'.repeat(longest + 1), longest > 0 ? ' ' : ''];
    return fence + padding + printable(text) + padding + fence;
}
const FORMATS = { text, github, markdown };

// Reads the deployed and proposed sides of a comparison, each with its own version of shared files.
async function readSide(named, label, options) {
    if (named.kind === 'built-in')
        return named;
    if (named.kind === 'module') {
        return { contract: onlyContract(await fromModule(named.path, named.exportName, label), label) };
    }
    const source = await readSource(named, new Repository(options, options.nameOf));
    return { contract: await contractOf(source, label), source };
}
/** Calls `read` on the named file or module as it was at the git revision `ref`. */
async function readAt(ref, named, options, read) {
    if (named.kind === 'built-in')
        throw new UsageError('--against needs a file or a module');
    // What a module imports may have changed as well, so it runs in a copy of the whole commit.
    const wanted = { ref, path: named.path, refs: options.refs, isWhole: named.kind === 'module' };
    return withCheckout(wanted, async ({ path, refs, nameOf }) => {
        if (!existsSync(path)) {
            throw new Error(`${named.path} does not exist at ${ref}: it is new, renamed or not committed. For a built file, commit what \`queue-contract export\` writes, and compare with that`);
        }
        return read({ ...named, path }, { ...options, refs, nameOf }).catch((cause) => {
            throw new Error(`at ${ref}, ${cause.message}`, { cause });
        });
    });
}
/** Finds a folder's contracts at the git revision `ref`, also if it had another name then. */
function findSourcesAt(ref, folder, options) {
    return withCheckout({ ref, path: folder, refs: options.refs }, async (checkout) => {
        const { path, refs, nameOf } = checkout;
        if (existsSync(path))
            return { contracts: await findSources(path, { ...options, refs, nameOf }) };
        const vanished = (await checkout.vanished()).filter(holdsContracts);
        const recognised = await formerFolders(folder, vanished);
        // Contracts that were both renamed and changed cannot be recognised. As within one folder,
        // they must then count as removed.
        const folders = recognised.length > 0 ? recognised : [...new Set(vanished.map((it) => dirname(it.path)))];
        const [contracts, filesByName] = [new Map(), new Map()];
        for (const former of folders) {
            const isExcluded = (location) => checkout.isKept(join(former, location)) || options.isExcluded?.(location) === true;
            const given = { ...options, refs: [...refs, ...folders], nameOf, isExcluded };
            for (const found of await findSources(former, given)) {
                const { file } = found;
                // Two folders may each have had a file of this name, and one folder may be within another.
                const name = cached(filesByName, found.name, () => file) === file ? found.name : file;
                const location = name + fragmentOf(found);
                cached(contracts, file + fragmentOf(found), () => ({ ...found, name, location }));
            }
        }
        return {
            contracts: [...contracts.values()],
            formerFolders: folders.map((it) => nameOf(it) || '.'),
        };
    });
}
/**
 * Translates the `--refs` folders to the side `own`. When comparing `old/events` with `new/events`,
 * `--refs new/common` means `old/common` for the old side. Otherwise a change in that folder would
 * go unnoticed. If there is no `old/common`, the folder is looked for under another name.
 */
async function refsFor(own, other, { refs = [] }) {
    let [ownTop, otherTop] = [resolve$1(own), resolve$1(other)];
    while (ownTop !== otherTop &&
        basename(ownTop) === basename(otherTop) &&
        dirname(ownTop) !== ownTop) {
        [ownTop, otherTop] = [dirname(ownTop), dirname(otherTop)];
    }
    async function translate(folder) {
        const isOwn = isWithin(ownTop, folder) && isWithin(otherTop, ownTop);
        if (!isWithin(otherTop, folder) || isOwn)
            return [folder];
        const twin = join(ownTop, relative(otherTop, folder));
        if (existsSync(twin))
            return [twin];
        return [...(await formerFolders(folder, await filesOnlyIn(ownTop, otherTop))), folder];
    }
    return (await Promise.all([refs].flat().map(translate))).flat();
}
/** Reads the files of `own` that have no counterpart in `other`, which may be within `own`. */
async function filesOnlyIn(own, other) {
    if (!statSync(own).isDirectory())
        return [];
    const files = await listFiles(own, (name) => join(own, name) === other);
    return readAll(files.filter(({ name }) => !existsSync(join(other, name))).map(({ path }) => path));
}

const HEADINGS = {
    'old-consumers': 'What deployed consumers would refuse from new producers:',
    'new-consumers': 'What new consumers would refuse from deployed producers:',
    both: 'What no deploy order makes safe:',
};
const ALLOWABLE = [
    ...['consumers-first', 'producers-first', 'removed', 'mended'],
    ...Object.values(ALLOWANCES),
];
const compat = defineCommand({
    name: 'compat',
    summary: 'Find the order in which a changed contract, or a folder of them, can be deployed',
    operands: ['CONTRACT', '[PROPOSED]'],
    options: {
        against: {
            type: 'string',
            placeholder: 'REF',
            help: 'Take the deployed contract from this git branch, tag or commit',
        },
        allow: {
            type: 'string',
            multiple: true,
            placeholder: 'WHAT',
            help: `Also exit with 0 for ${ALLOWABLE.join(', ')}`,
        },
        format: { type: 'string', placeholder: 'NAME', help: 'text, github, markdown or json' },
        ...FOLDER_OPTIONS,
    },
    details: [
        ...CATALOG_HELP,
        'Given a folder, it judges every contract in it.',
        'It exits with 1 unless any order is safe, or --allow names the order or accepts each finding.',
        '',
        'Examples: queue-contract compat deployed.json proposed.json',
        '          queue-contract compat schemas --against origin/main --allow consumers-first',
    ],
    async run({ operands: [first, second], options: given, output }) {
        const { against, allow = [] } = given;
        const format = given.format === 'json' ? 'text' : (given.format ?? 'text');
        if ((second === undefined) === (against === undefined)) {
            throw new UsageError('Name the deployed and the proposed contract, or one and --against REF');
        }
        if (!allow.every((order) => ALLOWABLE.includes(order))) {
            throw new UsageError(`--allow takes ${ALLOWABLE.join(' or ')}`);
        }
        if (!Object.hasOwn(FORMATS, format)) {
            throw new UsageError('--format takes text, github, markdown or json');
        }
        if (output.json && format !== 'text')
            throw new UsageError('Give --json or --format, not both');
        const [deployed, proposed] = [first, second ?? first];
        const options = findOptions(given, [deployed, proposed]);
        await checkOptions({ refs: options.refs });
        const call = { deployed, proposed, against, allow, format, options, output };
        const [wasFolder, isFolder] = await Promise.all([deployed, proposed].map(namesAFolder));
        if (wasFolder !== isFolder)
            throw new UsageError('Name two contracts, or two folders');
        return isFolder ? compareFolders(call) : compareContracts(call);
    },
});
async function namesAFolder(operand) {
    const named = await existingSource(operand);
    return named.kind !== 'built-in' && statSync(named.path).isDirectory();
}
async function compareFolders(call) {
    const { deployed, proposed, against, output } = call;
    muteContractWarnings();
    const optionsFor = async (own, other, label) => ({
        ...call.options,
        refs: await refsFor(own, other, call.options),
        onFile: (done, all) => output.progress(`Reading ${label}: ${count(done)} of ${count(all)}`),
    });
    const ignored = against === undefined ? new Set() : ignoredByGit(proposed);
    const deployedOptions = await optionsFor(deployed, proposed, against ?? deployed);
    const { contracts: before, formerFolders } = against === undefined
        ? { contracts: await findSources(deployed, deployedOptions), formerFolders: undefined }
        : await findSourcesAt(against, deployed, deployedOptions);
    if (formerFolders) {
        const instead = formerFolders.length > 0 ? `it is compared with ${formerFolders.join(', ')}` : 'all is new';
        output.warn(`warning: ${deployed} does not exist at ${against}, so ${instead}`);
    }
    const deployedFiles = new Set(before.flatMap((one) => (one.error ? [] : one.name)));
    const after = await findSources(proposed, {
        ...(await optionsFor(proposed, deployed, proposed)),
        isExpected: (name) => deployedFiles.has(name),
        isExcluded: (location) => ignored.has(location) || call.options.isExcluded?.(location) === true,
    });
    // A broken file that has been fixed, and turns out not to be a contract, does not count as
    // removed.
    const proposedFiles = new Set(after.map(({ name }) => name));
    const wasNoContract = ({ error, name, location }) => error &&
        location === name &&
        !proposedFiles.has(name) &&
        statSync(join(proposed, name), { throwIfNoEntry: false })?.isFile();
    const pairs = pairUp(before.filter((one) => !wasNoContract(one)), after);
    // Without this error, a mistyped folder name would always pass.
    if (pairs.length === 0)
        throw new Error(`${proposed} holds no contract, schema or AsyncAPI file`);
    return judgePairs(pairs, proposed, call);
}
async function judgePairs(pairs, folder, call) {
    const { against, output } = call;
    const changes = [];
    const judge = judgeAmong(pairs, against === undefined ? 'as deployed' : `at ${against}`);
    for (const pair of pairs) {
        output.progress(`Judging: ${count(changes.length)} of ${count(pairs.length)}`);
        changes.push(await judge(pair));
        if (pair[1] && !pair[1].error)
            warnOfHiddenCode(pair[1].source.definition, output);
    }
    const report = createReport(changes, call.allow);
    await output.results(report.changes.map((c) => ({ data: { type: 'contract', ...c }, lines: [] })));
    await output.result({ type: 'summary', ...report.totals }, FORMATS[call.format](report, folder));
    return report.totals.failed > 0 ? EXIT.findings : EXIT.fine;
}
function warnOfHiddenCode({ name, schema, versions = {} }, output) {
    const paths = new Set([schema, ...Object.values(versions)].flatMap(hiddenCodeIn));
    if (paths.size === 0)
        return;
    const places = [...paths].map((path) => path || 'the message').join(', ');
    output.warn(`warning: ${name}: its library hides code for ${places}, so a change there may not show`);
}
async function compareContracts(call) {
    const { deployed, proposed, against, options, output } = call;
    const [from, to] = await Promise.all([deployed, proposed].map(existingSource));
    const [fromPath, toPath] = [from, to].map((named) => ('path' in named ? named.path : '.'));
    const deployedOptions = { ...options, refs: await refsFor(fromPath, toPath, options) };
    const proposedOptions = { ...options, refs: await refsFor(toPath, fromPath, options) };
    const readDeployed = (read) => (against === undefined ? read(from, deployedOptions) : readAt(against, from, options, read));
    const types = await findInCatalog(to, proposed, proposedOptions);
    if (types) {
        muteContractWarnings();
        const deployedTypes = await readDeployed((named, given) => findInCatalog(named, deployed, given));
        if (!deployedTypes)
            throw new UsageError('Name two contracts, or two catalogs');
        const name = basename(toPath);
        const named = (all) => all.map((one) => ({ ...one, name, location: name + one.location }));
        return judgePairs(pairUp(named(deployedTypes), named(types)), dirname(toPath), call);
    }
    const after = await readSide(to, proposed, proposedOptions);
    const before = await readDeployed((named, given) => readSide(named, deployed, given));
    const { name } = after.contract;
    output.progress(`Judging ${name}`);
    const { deployOrder, findings } = await prove(before, after);
    warnOfHiddenCode(after.contract, output);
    const own = after.source ? await positionOf(after.source.place) : { file: displayName(toPath) };
    const change = { status: 'changed', location: proposed, ...own, deployOrder };
    if (call.format === 'text') {
        await output.result({ contract: name, deployOrder, findings }, [
            ...Object.entries(HEADINGS).flatMap(([breaks, heading]) => {
                const lines = findings.filter((one) => one.breaks === breaks).flatMap(describeFinding);
                return lines.length > 0 ? [heading, ...lines.map((line) => `  ${line}`), ''] : [];
            }),
            `Deploy order for ${name}: ${deployOrder}`,
            ADVICE[deployOrder],
        ]);
    }
    else {
        const explained = before.source && after.source
            ? await explain(findings, [before.source, after.source], own)
            : { findings: findings.map((finding) => ({ ...finding, ...own })) };
        const isSame = JSON.stringify(before.contract) === JSON.stringify(after.contract);
        const status = isSame && findings.length === 0 ? 'unchanged' : 'changed';
        const report = createReport([{ ...change, ...explained, status }], call.allow);
        await output.text(FORMATS[call.format](report, dirname(toPath)));
    }
    return passes({ ...change, findings }, call.allow) ? EXIT.fine : EXIT.findings;
}

const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const DURATION = /^(\d+)([smhd])$/;
const ISO_TIME = /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d))?$/;
/** A bare number is refused: 30 days, read as 30 seconds, would prune everything. */
function durationMs(text, flag) {
    const [, amount, unit] = DURATION.exec(text) ?? [];
    if (unit)
        return Number(amount) * UNIT_MS[unit];
    throw new UsageError(`${flag} takes a duration, such as 90s, 15m, 12h or 30d`);
}
function integer(text, flag) {
    if (/^\d{1,15}$/.test(text))
        return Number(text);
    throw new UsageError(`${flag} takes a whole number`);
}
/** A time of day needs its zone, since the operator's and the server's may differ. */
function moment(text, flag) {
    if (DURATION.test(text))
        return new Date(Date.now() - durationMs(text, flag));
    const day = text.slice(0, 10);
    // Date would read 30 February as 2 March.
    const isReal = new Date(day).toJSON()?.startsWith(day) && !Number.isNaN(Date.parse(text));
    if (ISO_TIME.test(text) && isReal)
        return new Date(text);
    throw new UsageError(`${flag} takes a time, such as 2026-03-01, 2026-03-01T09:30Z or 2h (ago). A time of day needs its zone`);
}
function json(text, flag) {
    try {
        return JSON.parse(text);
    }
    catch {
        throw new UsageError(`${flag} takes JSON, in which text stands in double quotes`);
    }
}
const FILTER_OPTIONS = {
    consumer: { type: 'string', placeholder: 'NAME', help: "Only this consumer's, or this router's" },
    reason: { type: 'string', placeholder: 'CODE', help: 'Only those with this reason' },
    path: { type: 'string', placeholder: 'POINTER', help: 'Only those whose first fault is here' },
    'schema-version': { type: 'string', placeholder: 'N', help: 'Only those of this version' },
    type: { type: 'string', placeholder: 'TYPE', help: 'Only jobs of this type' },
    error: { type: 'string', placeholder: 'CLASS', help: 'Only errors of this class' },
    'error-code': { type: 'string', placeholder: 'CODE', help: 'Only errors with this code' },
    'http-status': { type: 'string', placeholder: 'N', help: 'Only errors with this HTTP status' },
    without: {
        type: 'string',
        multiple: true,
        placeholder: 'FLAG,...',
        help: 'Only those that lack these, such as error-code,http-status',
    },
    uncertain: { type: 'boolean', help: 'Only those with a step to resolve' },
    subject: { type: 'string', placeholder: 'ID', help: "Only this subject's" },
    since: { type: 'string', placeholder: 'TIME', help: 'From then: 2026-03-01T09:30Z, or 2h (ago)' },
    until: { type: 'string', placeholder: 'TIME', help: 'Before then' },
};
const FLAGS_OF_OPTIONAL_MEMBERS = new Map([
    ['path', 'path'],
    ['schema-version', 'version'],
    ['type', 'type'],
    ['error', 'errorName'],
    ['error-code', 'errorCode'],
    ['http-status', 'httpStatus'],
    ['router', 'router'],
]);
function memberOf(flag) {
    const member = FLAGS_OF_OPTIONAL_MEMBERS.get(flag.trim());
    if (member)
        return member;
    throw new UsageError(`--without takes ${[...FLAGS_OF_OPTIONAL_MEMBERS.keys()].join(', ')}`);
}
function filterOf(options, ids = []) {
    const { consumer, reason, path, subject, since, until, 'schema-version': version } = options;
    const { type, error: errorName, 'error-code': errorCode, 'http-status': status } = options;
    return compact({
        ids: ids.length > 0 ? ids : undefined,
        consumer,
        reason,
        path,
        type,
        errorName,
        errorCode,
        httpStatus: status === undefined ? undefined : integer(status, '--http-status'),
        without: options.without?.flatMap((list) => list.split(',')).map(memberOf),
        uncertain: options.uncertain,
        subject,
        version: version === undefined ? undefined : integer(version, '--schema-version'),
        since: since === undefined ? undefined : moment(since, '--since'),
        until: until === undefined ? undefined : moment(until, '--until'),
    });
}
const ACTION_OPTIONS = {
    'dry-run': { type: 'boolean', help: 'Say what would happen, and change nothing' },
    actor: {
        type: 'string',
        placeholder: 'NAME',
        help: 'Who does this, for the history (default: your user name)',
    },
};
function actionOf({ actor = userName(), 'dry-run': dryRun = false, }) {
    return { actor, dryRun };
}
const SELECTION_OPTIONS = {
    ...FILTER_OPTIONS,
    all: { type: 'boolean', help: 'Every open dead letter' },
    ...ACTION_OPTIONS,
};
/** For commands that change dead letters: a forgotten filter must not mean all of them. */
function selectionOf(options, ids) {
    const filter = filterOf(options, ids);
    if (Object.values(filter).some((value) => value !== undefined))
        return filter;
    // `--all` means since 1970. "Until now" could miss some, as the database's clock may be ahead.
    if (options.all)
        return { since: new Date(0) };
    throw new UsageError('Choose dead letters by id, by a filter such as --reason, or with --all');
}
function envelopeOf(text) {
    return (/^\s*[[{]/.test(text ?? '') ? json(text, '--envelope') : text);
}

// Takes objects from the user's own modules, named as `queue.js` or `queue.js#digests`.
function loadTransport(operand) {
    return loadExport(operand, 'transport', 'send');
}
function loadConsumer(operand) {
    return loadExport(operand, 'consumer or router', 'process');
}
async function loadExport(operand, kind, method) {
    const [, path, name = 'default'] = /^(.*?)(?:#([\w$]+))?$/s.exec(operand);
    const exported = await import(pathToFileURL(path).href).catch((cause) => {
        throw new Error(`${path} could not be loaded: ${cause?.message ?? cause}`, { cause });
    });
    // Node finds only some of a CommonJS module's exports by name; all are on its default export.
    const found = await (exported[name] ?? exported.default?.[name]);
    if (typeof found?.[method] === 'function')
        return found;
    throw new Error(`${path} has no ${kind} as its export '${name}'`);
}

// Connects the command to Redis, with whichever client the project has installed.
/** The URL may name any node of a cluster. */
async function openRedis(url, timeoutMs) {
    const address = addressOf(url);
    const open = (await ioredis().catch(ifMissing)) ?? (await nodeRedis().catch(ifMissing));
    if (!open) {
        throw new Error('Redis needs a client, and none is installed: npm install ioredis');
    }
    const { keyPrefix } = address;
    const node = open(address, false);
    // If this user may not run INFO, assume a single node. A cluster then shows up as a later error.
    const ask = () => node.client.info('server').catch(() => '');
    const info = String(await connect(node, timeoutMs, ask));
    const [, mode] = /_mode:(cluster|sentinel)/.exec(info) ?? [];
    if (!mode)
        return { ...node, keyPrefix };
    node.close();
    if (mode === 'sentinel') {
        throw new UsageError('This is the address of a Sentinel. Name its current primary instead');
    }
    const cluster = open(address, true);
    await connect(cluster, timeoutMs);
    return { ...cluster, keyPrefix };
}
async function connect({ client, close }, timeoutMs, then) {
    const connecting = new Promise((resolve, reject) => {
        client.on('error', () => { });
        client.on(errorMonitor, reject);
        client.connect().then(then).then(resolve, reject);
    });
    try {
        return await withDeadline(connecting, timeoutMs, () => new Error(`no answer in ${timeoutMs} ms`));
    }
    catch (error) {
        close();
        throw toStoreError(error);
    }
}
/**
 * Parses a Redis URL. The error quotes no part of the URL, since a password that contains `/` or
 * `#` could end up in any part.
 */
function addressOf(text) {
    try {
        const url = new URL(text);
        const { keyPrefix = '', family = '0', ...unknown } = Object.fromEntries(url.searchParams);
        const isPlain = /^(\/\d*)?$/.test(url.pathname) && !url.hash && !Object.keys(unknown).length;
        if (isPlain) {
            const host = url.hostname.replace(/^\[(.*)\]$/, '$1') || 'localhost';
            return {
                node: { host, port: Number(url.port || 6379) },
                family: Number(family),
                tls: url.protocol === 'rediss:' ? { ...(!isIP(host) && { servername: host }) } : undefined,
                login: {
                    ...(url.username && { username: decodeURIComponent(url.username) }),
                    ...(url.password && { password: decodeURIComponent(url.password) }),
                },
                database: Number(url.pathname.slice(1)),
                keyPrefix,
            };
        }
    }
    catch { }
    throw new UsageError('A Redis URL is redis[s]://[user:password@]host[:port][/database][?keyPrefix=text], with the password percent-encoded');
}
async function ioredis() {
    // The module itself is the class. It has the name `Redis` only from 5.2.5.
    const library = (await import('ioredis')).default;
    const [Redis, { Cluster }] = [library, library];
    return ({ node, family, tls, login, database }, isCluster) => {
        const redisOptions = { ...login, family, ...(tls && { tls }) };
        const client = isCluster
            ? new Cluster([node], { lazyConnect: true, redisOptions })
            : new Redis({
                lazyConnect: true,
                ...node,
                ...redisOptions,
                db: database,
                disconnectTimeout: 0,
            });
        return { client, close: () => client.disconnect() };
    };
}
async function nodeRedis() {
    const { createClient, createCluster, RESP_TYPES } = await import('redis');
    if (!RESP_TYPES)
        throw new Error('node-redis must be version 5 or later. Or: npm install ioredis');
    return ({ node, family, tls, login, database }, isCluster) => {
        const socket = { family, ...(tls && { ...tls, tls: true }) };
        const defaults = { ...login, socket };
        const client = isCluster
            ? createCluster({ defaults, rootNodes: [{ socket: { ...socket, ...node } }] })
            : createClient({ ...login, database, socket: { ...socket, ...node } });
        return { client, close: () => void (client.isOpen && client.destroy()) };
    };
}
function ifMissing(error) {
    if (error.code !== 'ERR_MODULE_NOT_FOUND')
        throw error;
}

const STORE_OPTIONS = {
    database: {
        type: 'string',
        short: 'd',
        placeholder: 'URL|DIR',
        help: 'A postgres:// or redis:// URL, or a PGlite folder (default: $DATABASE_URL)',
    },
    schema: {
        type: 'string',
        placeholder: 'NAME',
        help: "The PostgreSQL schema of the store's tables",
        default: 'queue_contract',
    },
    prefix: {
        type: 'string',
        placeholder: 'NAME',
        help: "The prefix of the store's Redis keys (default: queue-contract)",
    },
};
const CONNECT_TIMEOUT_MS = 10_000;
/**
 * Opens the store, runs `work`, and closes it. A new PGlite folder is made only with `mayCreate`.
 */
async function withStore({ database = process.env.DATABASE_URL, schema, prefix }, work, { mayCreate = false, checksSettings = false } = {}) {
    if (!database)
        throw new UsageError('Name the database with --database, or set DATABASE_URL');
    if (/^rediss?:\/\//.test(database)) {
        if (schema !== STORE_OPTIONS.schema.default) {
            throw new UsageError('--schema is for PostgreSQL. On Redis, use --prefix');
        }
        const { client, close, keyPrefix } = await openRedis(database, CONNECT_TIMEOUT_MS);
        try {
            return await work(storeOnRedis(client, { prefix }, { keyPrefix, checksSettings }));
        }
        finally {
            close();
        }
    }
    if (prefix !== undefined)
        throw new UsageError('--prefix is for Redis. On PostgreSQL, use --schema');
    const isServer = /^postgres(ql)?:\/\//.test(database);
    const { client, close } = await (isServer ? openPool(database) : openFolder(database, mayCreate));
    try {
        return await work(postgresStore(client, { schema }));
    }
    finally {
        await close();
    }
}
async function openPool(connectionString) {
    const { default: pg } = await import('pg').catch(missing('pg'));
    const client = new pg.Pool({ connectionString, connectionTimeoutMillis: CONNECT_TIMEOUT_MS });
    return { client, close: () => client.end() };
}
async function openFolder(folder, mayCreate) {
    // The text is not quoted back, since it may hold a password.
    if (/:\/\/|[@=]|:\d+(\/|$)/.test(folder) && !existsSync(folder)) {
        throw new UsageError('The database must be a postgres:// or redis:// URL, or a PGlite folder');
    }
    if (!existsSync(join(folder, 'PG_VERSION')))
        prepareFolder(folder, mayCreate);
    // PGlite takes no lock, and a second process would damage the folder. This file is the only sign
    // that the folder is in use.
    const marker = join(folder, 'postmaster.pid');
    if (existsSync(marker)) {
        throw new Error(`${folder} is open in another process, or was not closed. If no process uses it, delete ${marker}.`);
    }
    const { PGlite } = await import('@electric-sql/pglite').catch(missing('@electric-sql/pglite'));
    const client = await PGlite.create(folder);
    return { client, close: () => client.close() };
}
function prepareFolder(folder, mayCreate) {
    if (!mayCreate) {
        throw new Error(`${folder} holds no PGlite database. \`queue-contract migrate\` creates one.`);
    }
    mkdirSync(folder, { recursive: true });
    if (readdirSync(folder).length > 0) {
        throw new Error(`${folder} holds other files. A PGlite database needs a folder of its own.`);
    }
}
function missing(name) {
    return (cause) => {
        if (cause.code !== 'ERR_MODULE_NOT_FOUND')
            throw cause;
        throw new Error(`This database needs a package that is not installed: npm install ${name}`);
    };
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];
const forEachConsumer = (value, help) => ({ type: 'string', multiple: true, placeholder: `NAME=${value}`, help });
const CONSUMER_OPTIONS = {
    to: forEachConsumer('MODULE', "A module that exports that consumer's transport, to redrive"),
    contract: forEachConsumer('CONTRACT', "That consumer's contract or catalog, to correct a body"),
    envelope: forEachConsumer('ENVELOPE', 'What its messages are in: a name such as sns, or JSON'),
    for: forEachConsumer('MODULE', 'In place of those two: a module that exports the consumer or router'),
    ...CONTRACT_OPTIONS,
};
const webConsole = defineCommand({
    name: 'console',
    summary: 'Serve a web console: see why jobs failed, and put them right',
    operands: [],
    options: {
        port: { type: 'string', placeholder: 'N', help: 'Listen on this port (default: a free one)' },
        host: { type: 'string', placeholder: 'ADDRESS', help: 'Listen here', default: '127.0.0.1' },
        'read-only': { type: 'boolean', help: 'Allow no action' },
        actor: {
            type: 'string',
            placeholder: 'NAME',
            help: 'Who acts, for the history (default: your user name)',
        },
        ...CONSUMER_OPTIONS,
        ...STORE_OPTIONS,
    },
    details: [
        'It prints an address with a random token, and runs until it is interrupted. NAME is a',
        "consumer's or a router's name: repeat those flags for each.",
        '',
        'Example: queue-contract console --to digest-mailer=queue.js --contract digest-mailer=weeklyDigest',
    ],
    async run({ options, output }) {
        const { host, actor: name = userName() } = options;
        const port = integer(options.port ?? '0', '--port');
        const operator = { name, read: true, readBodies: true, act: !options['read-only'] };
        const consumers = await loadConsumers(options);
        const { serveConsole } = await import('../shared/index.js').then(function (n) { return n.serve; });
        await withStore(options, async (store) => {
            const { url, close } = await serveConsole({ store, consumers, port, host, operator });
            const interrupted = interruption();
            if (!/^(localhost|127\.[\d.]+|::1)$/.test(host)) {
                output.warn('warning: Other machines can reach this address, and nothing is encrypted.');
            }
            await output.result({ url }, [`Open ${url}`, 'Press Ctrl+C to stop.']);
            await interrupted;
            await close();
        });
        return EXIT.fine;
    },
});
async function loadConsumers(options) {
    const consumers = new Map();
    const loaders = {
        to: async (operand) => ({ transport: await loadTransport(operand) }),
        contract: (operand) => loadReader(operand, options),
        envelope: (operand) => ({ envelope: envelopeOf(operand) }),
        for: async (operand) => ({ consumer: await loadConsumer(operand) }),
    };
    for (const flag of Object.keys(loaders)) {
        const named = new Set();
        for (const pair of options[flag] ?? []) {
            const [, name, operand] = /^(.+?)=(.+)$/s.exec(pair) ?? [];
            if (!name)
                throw new UsageError(`--${flag} takes a consumer's name first: NAME=${pair}`);
            if (named.has(name))
                throw new UsageError(`--${flag} names ${name} twice`);
            named.add(name);
            consumers.set(name, { ...consumers.get(name), ...(await loaders[flag](operand)) });
        }
    }
    return Object.fromEntries(consumers);
}
/**
 * Resolves when the process is told to stop. SIGHUP, from a closed terminal, counts too, because a
 * PGlite folder that was not closed cannot be opened again.
 */
async function interruption() {
    let onSignal = () => { };
    const signalled = new Promise((resolve) => {
        onSignal = resolve;
    });
    for (const signal of SIGNALS)
        process.on(signal, onSignal);
    await signalled;
    // Under npm, one Ctrl+C arrives twice. So only a signal over a second later kills the process.
    setTimeout(() => {
        for (const signal of SIGNALS)
            process.off(signal, onSignal);
    }, 1000).unref();
}

const docs = defineCommand({
    name: 'docs',
    summary: 'Write one HTML page about the contracts of a folder or a catalog',
    operands: ['DIR|CATALOG'],
    options: {
        ...OUT_OPTION,
        title: {
            type: 'string',
            placeholder: 'TEXT',
            help: "The page's title (default: the folder's name)",
        },
        ...FOLDER_OPTIONS,
    },
    details: [
        'It reads every contract file, catalog, JSON Schema and AsyncAPI document under DIR.',
        'It exits with 1 if one cannot be read, and writes the page of the others.',
        '',
        'Example: queue-contract docs contracts --out contracts.html',
    ],
    async run({ operands: [folder], options, output }) {
        muteContractWarnings();
        const found = await compileAll(await find(folder, {
            ...findOptions(options, [folder]),
            onFile: (done, total) => output.progress(`${count(done)} of ${count(total)} files read`),
        }));
        const contracts = [];
        const unreadable = [];
        for (const one of found) {
            if (one.error) {
                unreadable.push(one.location);
                for (const line of `error: ${one.error.message}`.split('\n'))
                    output.warn(line);
            }
            else {
                contracts.push({
                    location: one.location,
                    isShared: one.isShared,
                    file: one.contract.toJSON(),
                });
            }
        }
        if (contracts.length === 0)
            throw new Error(`${folder} holds no contract that can be read`);
        const { renderPage } = await import('../shared/page.js');
        const title = options.title ?? basename(resolve$1(folder));
        const facts = { contracts: contracts.length, unreadable };
        const page = renderPage(title, contracts, unreadable);
        await writeText(page, { out: options.out, input: folder, facts, output });
        return unreadable.length > 0 ? EXIT.findings : EXIT.fine;
    },
});
async function find(operand, options) {
    const isFile = statSync(operand.split('#')[0], { throwIfNoEntry: false })?.isFile();
    const inCatalog = isFile && (await findInCatalog(await existingSource(operand), operand, options));
    if (!inCatalog)
        return findSources(operand, options);
    return inCatalog.map((found) => ({ ...found, location: found.location.slice('#'.length) }));
}

const exportContract = defineCommand({
    name: 'export',
    summary: 'Write the contract file, for services in other languages',
    operands: ['CONTRACT'],
    options: { ...OUT_OPTION, ...CONTRACT_OPTIONS },
    details: [
        ...CATALOG_HELP,
        '',
        'Example: queue-contract export contracts.js#invoice --out invoice.json',
    ],
    async run({ operands: [operand], options, output }) {
        const contract = await loadContractOrCatalog(operand, options);
        // Defining each contract from its file warns of the rules that the file lacks.
        if (isCatalog(contract))
            defineCatalog(contract.toJSON()).toJSON();
        else
            defineContract(contract.toJSON());
        const facts = { contract: contract.name };
        await writeContract(contract, { out: options.out, input: operand, facts, output });
        return EXIT.fine;
    },
});

const infer = defineCommand({
    name: 'infer',
    summary: 'Draft a contract from saved messages',
    operands: ['[FILE...]'],
    options: {
        out: { type: 'string', short: 'o', placeholder: 'FILE', help: 'Write to this new file' },
        name: {
            type: 'string',
            placeholder: 'NAME',
            help: "The contract's name (default: the first file's)",
        },
        'version-field': {
            type: 'string',
            placeholder: 'FIELD',
            help: 'Where the version is, if not in schema_version or schemaVersion',
        },
        map: {
            type: 'string',
            multiple: true,
            placeholder: 'POINTER',
            help: 'An object whose keys are data, such as /orders/*/votes',
        },
        enums: { type: 'boolean', help: 'Copy the strings of each field that has only a few' },
        ...MESSAGES_OPTIONS,
    },
    details: [
        ...MESSAGES_HELP,
        'Without --enums it copies only field names and version numbers. Read the draft before you',
        'share it: a key that is data, but reads like a name, may need --map.',
        'It exits with 1 if any message is left out.',
        '',
        'Example: queue-contract infer invoices.jsonl --out invoice.json',
    ],
    async run({ operands: files, options, output }) {
        const [first = '-'] = files;
        const inference = new Inference({
            name: options.name ?? (first === '-' ? 'message' : parse$1(first).name),
            versionField: options['version-field'],
            hasEnums: options.enums === true,
            maps: options.map ?? [],
        });
        let unreadable = 0;
        for await (const batch of readMessages(files, options)) {
            for (const message of batch) {
                const error = inference.add(message);
                if (!error)
                    continue;
                unreadable++;
                // Standard output is for the draft.
                for (const line of describeFailure(message, error).lines)
                    output.warn(line);
            }
            output.progress(`${count(inference.messages)} read`);
        }
        if (inference.messages === 0)
            throw new Error('There is no message to draft a contract from');
        const { file, messages, leftOut: unfit, warnings } = inference.finish();
        const leftOut = unreadable + unfit;
        for (const warning of warnings)
            output.warn(`warning: ${warning}`);
        output.warn(`${file.name}: ${count(messages)} read, ${count(leftOut)} left out`);
        const facts = { contract: file.name, messages, leftOut };
        // A draft is meant to be edited, so a second run must not overwrite it.
        await writeContract(file, { out: options.out, facts, output, mustBeNew: true });
        return leftOut > 0 ? EXIT.findings : EXIT.fine;
    },
});

/** Returns the source of a module that exports the catalog, typed with the user's original type. */
function moduleText(definition, { path, typeName, isUnion, out }) {
    const from = relative(dirname(out ?? 'here'), path)
        .replaceAll(sep, '/')
        .replace(/^(?!\.\.\/)/, './')
        .replace(/(?:\.d)?\.([cm]?)tsx?$/, '.$1js');
    const literal = JSON.stringify(definition, null, 2)
        // In an object literal, `__proto__` sets the prototype unless it is a computed key.
        .replace(/^( *)"__proto__":/gm, '$1["__proto__"]:')
        // Put each list or object of scalars on one line. This is safe, since JSON escapes line breaks.
        .replace(/[[{]\n(?: *(?![ \]}]).*[^\n[{]\n)+? *[\]}]/g, (flat) => flat.replace(/\n */g, ' '));
    return [
        `// ${WRITTEN_BY} schemas\`. Change ${typeName}, and not this file.`,
        `// Fingerprint: ${fingerprint(literal)}`,
        `import { defineCatalog${isUnion ? ', type PayloadsByName' : ''} } from "queue-contract";`,
        `import type { ${typeName} as Source } from ${JSON.stringify(from)};`,
        '',
        `export const catalog = defineCatalog<${isUnion ? 'PayloadsByName<Source>' : 'Source'}>(${literal});`,
    ].join('\n');
}
/**
 * Compares code while ignoring what a formatter may change, such as whitespace and quotes. A real
 * change in those characters still shows, because it changes the module's fingerprint.
 */
function isSameCode(saved, written) {
    if (written.startsWith('{')) {
        try {
            return JSON.stringify(JSON.parse(saved.trim())) === JSON.stringify(JSON.parse(written));
        }
        catch {
            return false;
        }
    }
    const essence = (code) => code.replace(/\\u[0-9a-f]{4}|[\s\p{C}'"\\,;]/giu, '');
    return essence(saved) === essence(written);
}

// Finds an exported type with the TypeScript compiler that ts-json-schema-generator brings along.
async function readType(path, name, tsconfig) {
    await access(path).catch((error) => {
        throw fileError(path, error);
    });
    const library = await importGenerator();
    const { ts } = library;
    const program = ts.createProgram([resolve$1(path)], compilerOptions(library, path, tsconfig));
    const checker = program.getTypeChecker();
    const file = program.getSourceFile(resolve$1(path));
    const [mistake] = program.getSyntacticDiagnostics(file);
    if (mistake)
        throw located(file, mistake.start, ts.flattenDiagnosticMessageText(mistake.messageText, ' '));
    const module = checker.getSymbolAtLocation(file);
    const exported = module && checker.tryGetMemberInModuleExports(name, module);
    const isAlias = exported && exported.flags & ts.SymbolFlags.Alias;
    const symbol = isAlias ? checker.getAliasedSymbol(exported) : exported;
    const declaration = symbol?.declarations?.find((node) => !ts.isVariableDeclaration(node));
    if (!symbol || !declaration)
        throw new Error(`${path} exports no type ${name}`);
    return { library, program, type: checker.getDeclaredTypeOfSymbol(symbol), declaration };
}
async function importGenerator() {
    // It is CommonJS, and Node does not find its exports by name.
    const { default: library } = await import('ts-json-schema-generator').catch((cause) => {
        if (cause.code !== 'ERR_MODULE_NOT_FOUND')
            throw cause;
        throw new Error('schemas needs a package that is not installed: npm install --save-dev ts-json-schema-generator');
    });
    return library;
}
/** Reads the user's tsconfig, which says how to resolve imports. Unknown settings are ignored. */
function compilerOptions({ ts }, path, given) {
    const found = given ?? ts.findConfigFile(dirname(resolve$1(path)), ts.sys.fileExists);
    const host = {
        ...ts.sys,
        onUnRecoverableConfigFileDiagnostic({ messageText }) {
            throw new Error(ts.flattenDiagnosticMessageText(messageText, ' '));
        },
    };
    const parse = (file) => ts.getParsedCommandLineOfConfigFile(resolve$1(file), {}, host);
    const top = found === undefined ? undefined : parse(found);
    const hasFile = (config) => config?.fileNames.some((name) => resolve$1(name) === resolve$1(path));
    // A tsconfig may only refer to others, as Vite's and Nx's do.
    const references = hasFile(top) ? [] : (top?.projectReferences ?? []);
    const referred = references.map(ts.resolveProjectReferencePath).filter(ts.sys.fileExists);
    const own = (referred.map(parse).find(hasFile) ?? top)?.options;
    const defaults = { target: ts.ScriptTarget.ESNext, module: ts.ModuleKind.Preserve };
    return { ...defaults, ...own, strictNullChecks: true, noEmit: true };
}
function located(file, position, problem) {
    const { line } = file.getLineAndCharacterOfPosition(position);
    return new Error(`${displayName(file.fileName)}:${line + 1}: ${problem}`);
}

const TSCONFIG_ADVICE = 'If it needs a tsconfig, name that with --tsconfig';
/** The compiler treats what it cannot resolve as `any`, which would check nothing. */
const isUnresolved = (type) => ['error', 'unresolved'].includes(Object(type).intrinsicName);
class TypeSource {
    #ts;
    #program;
    #checker;
    #annotations;
    constructor({ library, program }) {
        this.#ts = library.ts;
        this.#program = program;
        this.#checker = program.getTypeChecker();
        this.#annotations = new library.ExtendedAnnotationsReader(this.#checker);
    }
    /** The error for a fault in what `node` declares. */
    faultAt(node, problem) {
        return located(node.getSourceFile(), node.getStart(), problem);
    }
    isBuiltIn(node) {
        return this.#program.isSourceFileDefaultLibrary(node.getSourceFile());
    }
    /**
     * Throws for a name that cannot be resolved. An object's members are checked later, when they are
     * read.
     */
    refuseMissingNames(node, seen = new Set()) {
        const { isTypeReferenceNode, isExpressionWithTypeArguments, isImportTypeNode } = this.#ts;
        if (seen.has(node) || this.isBuiltIn(node))
            return;
        seen.add(node);
        if (this.#ts.isTypeQueryNode(node))
            this.#refuseMissingValues(node.exprName, seen);
        if (isTypeReferenceNode(node) ||
            isExpressionWithTypeArguments(node) ||
            isImportTypeNode(node)) {
            const type = this.#checker.getTypeFromTypeNode(node);
            const alias = this.#aliasOf(node);
            if (alias)
                this.refuseMissingNames(alias.type, seen);
            else if (isUnresolved(type)) {
                node.typeArguments?.forEach((one) => void this.refuseMissingNames(one, seen));
                throw this.faultAt(node, `the type ${node.getText()} cannot be found. ${TSCONFIG_ADVICE}`);
            }
            const bases = isExpressionWithTypeArguments(node) ? type.symbol?.declarations : undefined;
            for (const base of bases ?? [])
                this.refuseMissingNames(base, seen);
        }
        node.forEachChild((child) => {
            const isMember = this.#ts.isTypeElement(child) || this.#ts.isClassElement(child);
            if (!isMember)
                this.refuseMissingNames(child, seen);
        });
    }
    /** Follows a `typeof` through the variables that its value is made from, to their imports. */
    #refuseMissingValues(node, seen) {
        const [ts, checker] = [this.#ts, this.#checker];
        // A function's body may use imports that have no bearing on its type.
        if (seen.has(node) || ts.isBlock(node))
            return;
        seen.add(node);
        node.forEachChild((child) => void this.#refuseMissingValues(child, seen));
        if (!ts.isIdentifier(node))
            return;
        const shorthand = node.parent && checker.getShorthandAssignmentValueSymbol(node.parent);
        const symbol = this.#targetOf(shorthand ?? checker.getSymbolAtLocation(node));
        if (symbol && checker.isUnknownSymbol(symbol)) {
            throw this.faultAt(node, `${node.text} cannot be found. ${TSCONFIG_ADVICE}`);
        }
        const { initializer } = symbol?.declarations?.find(ts.isVariableDeclaration) ?? {};
        if (initializer)
            this.#refuseMissingValues(initializer, seen);
    }
    /**
     * The keywords in the JSDoc of a declaration, and of the aliases that its type is written with.
     * `outer` holds the nodes that lead here, since an alias may be recursive.
     */
    keywordsOf(node, outer = []) {
        if (!node || this.isBuiltIn(node) || outer.includes(node))
            return {};
        const { $id: _id, $ref: _ref, required: _required, ...own } = this.#annotations.getAnnotations(node) ?? {};
        if ('deprecated' in own)
            own.deprecated = true;
        const [keyword, member] = this.#memberOf(node);
        const within = [...outer, node];
        const ofMember = this.keywordsOf(member, within);
        // `allOf` keeps these keywords from replacing those that come from the resolved type.
        const ofMembers = Object.keys(ofMember).length > 0 && { allOf: [{ [keyword]: ofMember }] };
        const { description: _ofAlias, ...inherited } = this.keywordsOf(this.#innerOf(node), within);
        return { ...inherited, ...ofMembers, ...own };
    }
    /** The type of an array's items or of a map's values, and the keyword that describes those. */
    #memberOf(node) {
        if (this.#ts.isArrayTypeNode(node))
            return ['items', node.elementType];
        if (!this.#ts.isTypeReferenceNode(node))
            return [''];
        const [name, [first, second] = []] = [node.typeName.getText(), node.typeArguments];
        if (name === 'Array' || name === 'ReadonlyArray')
            return ['items', first];
        const isMap = name === 'Record' && first?.getText() === 'string';
        return isMap ? ['additionalProperties', second] : [''];
    }
    /** The one node that gives this node its type, apart from `null` and `undefined`. */
    #innerOf(node) {
        const ts = this.#ts;
        if (ts.isTypeReferenceNode(node))
            return this.#aliasOf(node);
        // The `type` of these is a part of them, and its keywords are not theirs.
        const isKeyOf = ts.isTypeOperatorNode(node) && node.operator === ts.SyntaxKind.KeyOfKeyword;
        if (isKeyOf || ts.isFunctionLike(node) || ts.isMappedTypeNode(node))
            return undefined;
        if (!ts.isUnionTypeNode(node))
            return Object(node).type;
        const rest = node.types.filter((one) => !['null', 'undefined'].includes(one.getText()));
        return rest.length === 1 ? rest[0] : undefined;
    }
    #aliasOf(node) {
        if (!this.#ts.isTypeReferenceNode(node))
            return undefined;
        const symbol = this.#targetOf(this.#checker.getSymbolAtLocation(node.typeName));
        return symbol?.declarations?.find(this.#ts.isTypeAliasDeclaration);
    }
    /** What an import stands for. Any other symbol stands for itself. */
    #targetOf(symbol) {
        const isImported = symbol && symbol.flags & this.#ts.SymbolFlags.Alias;
        return isImported ? this.#checker.getAliasedSymbol(symbol) : symbol;
    }
}

/** Built-in types that do not survive a round trip through JSON. */
const NOT_JSON = /^(Buffer|URL|RegExp|Promise|(Readonly|Weak)?(Map|Set)|ArrayBuffer|(Big)?(Int|Uint|Float)\d+(Clamped)?Array)$/;
/** Limits the nesting, since a generic type can expand without end. */
const MOST_NESTED = 200;
/** Makes encode refuse undeclared fields, as it does for a schema library's objects. */
const CLOSED = { 'x-queue-contract-undeclared': 'keep' };
/**
 * Writes the schema of one payload. In the methods, `place` is the node that an error points at.
 */
class TypeSchema {
    #ts;
    #checker;
    #source;
    #containers = new Map();
    #depth = 0;
    constructor({ library, program }, source) {
        this.#ts = library.ts;
        this.#checker = program.getTypeChecker();
        this.#source = source;
    }
    /** The schema of a value that has any of `types`, or meets any of `others`. */
    write(types, place, others) {
        const root = this.#union(types, place, others);
        const $defs = {};
        let count = 0;
        for (const { schema, uses } of this.#containers.values()) {
            if (uses.length === 1)
                Object.assign(uses[0], { ...schema, ...uses[0] });
            else {
                $defs[`type${++count}`] = schema;
                for (const use of uses)
                    use.$ref = `#/$defs/type${count}`;
            }
        }
        return count === 0 ? root : { ...root, $defs };
    }
    /**
     * Returns the members of a union, or the type itself, without `undefined`, `void` and `never`.
     */
    valuesOf(type) {
        const { VoidLike, Never } = this.#ts.TypeFlags;
        return (type.isUnion() ? type.types : [type]).filter(({ flags }) => !(flags & (VoidLike | Never)));
    }
    mayBeAbsent(type) {
        const { VoidLike, Any, Unknown } = this.#ts.TypeFlags;
        const members = type.isUnion() ? type.types : [type];
        return members.some(({ flags }) => flags & (VoidLike | Any | Unknown));
    }
    /**
     * The compiler's order of a union changes with unrelated edits, so the branches are sorted. The
     * first that matches a message says where its dates are, so a subtype comes before its base.
     */
    #union(types, place, others = []) {
        const nameOf = (type) => this.#checker.typeToString(type);
        const fieldsOf = (type) => (this.#isPlain(type) ? type.getProperties() : []);
        const requiredOf = (type) => fieldsOf(type).filter(({ flags }) => !(flags & this.#ts.SymbolFlags.Optional));
        const sorted = [...new Set(types)].sort((a, b) => requiredOf(b).length - requiredOf(a).length ||
            fieldsOf(b).length - fieldsOf(a).length ||
            nameOf(a).localeCompare(nameOf(b), 'en'));
        const all = [...sorted.map((type) => this.#single(type, place)), ...others];
        let values = all.filter((one) => 'const' in one).map((one) => one.const);
        const branches = all.filter((one) => !('const' in one));
        if (values.includes(true) && values.includes(false)) {
            values = values.filter((value) => typeof value !== 'boolean');
            branches.push({ type: 'boolean' });
        }
        if (values.length > 1)
            branches.push({ enum: values });
        else if (values.length === 1)
            branches.push(values[0] === null ? { type: 'null' } : { const: values[0] });
        if (branches.length === 0)
            return { not: {} };
        return branches.length === 1 ? branches[0] : { anyOf: branches };
    }
    #single(type, place) {
        const { TypeFlags: Flags } = this.#ts;
        const { flags } = type;
        if (isUnresolved(type)) {
            throw this.#source.faultAt(place, `its type cannot be found. ${TSCONFIG_ADVICE}`);
        }
        if (flags & (Flags.Any | Flags.Unknown))
            return {};
        if (flags & Flags.Null)
            return { const: null };
        if (flags & Flags.BooleanLiteral)
            return { const: this.#checker.typeToString(type) === 'true' };
        if (type.isStringLiteral() || type.isNumberLiteral())
            return { const: type.value };
        if (flags & Flags.TemplateLiteral)
            return { type: 'string', pattern: patternOf(type) };
        if (flags & Flags.StringLike)
            return { type: 'string' };
        if (flags & Flags.NumberLike)
            return { type: 'number' };
        if (flags & Flags.BigIntLike)
            return { type: 'string', 'x-queue-contract-type': 'bigint' };
        if (flags & Flags.NonPrimitive)
            return { type: ['object', 'array'] };
        // A brand, as in `string & { brand: 'id' }`, exists only at compile time, so it is dropped.
        const branded = partsOf(type).find((part) => part !== type && !this.#isRecord(part));
        if (branded)
            return this.#single(branded, place);
        const name = this.#libraryNameOf(type);
        if (name === 'Date')
            return { type: 'string', 'x-queue-contract-type': 'date' };
        const isCallable = type.getCallSignatures().length + type.getConstructSignatures().length > 0;
        if (isCallable || NOT_JSON.test(name) || this.#isOpaque(type)) {
            const what = isCallable ? 'function' : name || this.#checker.typeToString(type);
            const advice = 'Use a string, an array or a plain object';
            throw this.#source.faultAt(place, `a message cannot hold a ${what}. ${advice}`);
        }
        return this.#useOf(type, place);
    }
    /** Whether the JSON of a value is something other than its fields. Encode refuses such values. */
    #isOpaque(type) {
        const stack = type.isClassOrInterface() ? type.getProperty('stack') : undefined;
        const isError = stack?.declarations?.some((one) => this.#source.isBuiltIn(one));
        const isStructured = type.flags & this.#ts.TypeFlags.StructuredType;
        return isError || !isStructured || type.getProperty('toJSON') !== undefined;
    }
    #isPlain(type) {
        return partsOf(type).every((part) => this.#isRecord(part));
    }
    #libraryNameOf({ symbol }) {
        const isDeclared = symbol?.declarations?.some((one) => one.getSourceFile().isDeclarationFile);
        return isDeclared ? symbol.name : '';
    }
    #isRecord(type) {
        const { Object: IsObject, NonPrimitive } = this.#ts.TypeFlags;
        const isOther = this.#checker.isArrayLikeType(type) || this.#libraryNameOf(type) === 'Date';
        return Boolean(type.flags & (IsObject | NonPrimitive)) && !isOther;
    }
    #useOf(type, place) {
        const [known, use] = [this.#containers.get(type), {}];
        if (known) {
            known.uses.push(use);
            return use;
        }
        if (++this.#depth > MOST_NESTED) {
            throw this.#source.faultAt(place, `its types are nested over ${MOST_NESTED} deep`);
        }
        const container = { uses: [use] };
        this.#containers.set(type, container);
        const isArray = this.#checker.isArrayLikeType(type);
        container.schema = isArray ? this.#array(type, place) : this.#object(type, place);
        this.#depth--;
        return use;
    }
    #array(type, place) {
        // Another producer's JSON.stringify writes an undefined item as null.
        const item = (one) => {
            const values = this.valuesOf(one);
            const hasUndefined = one.isUnion() && values.length < one.types.length;
            return this.#union(values.concat(hasUndefined ? this.#checker.getNullType() : []), place);
        };
        const items = () => item(type.getNumberIndexType());
        if (!this.#checker.isTupleType(type))
            return { type: 'array', items: items() };
        const { fixedLength, minLength: minItems } = type.target;
        const members = this.#checker.getTypeArguments(type);
        const prefixItems = members.slice(0, fixedLength).map(item);
        const rest = members.slice(fixedLength).flatMap((one) => this.valuesOf(one));
        const end = rest.length > 0 ? { items: this.#union(rest, place) } : { maxItems: fixedLength };
        return { type: 'array', ...(fixedLength > 0 && { prefixItems }), minItems, ...end };
    }
    #object(type, outer) {
        const declarations = partsOf(type).flatMap(({ symbol }) => symbol?.declarations ?? []);
        for (const declaration of declarations)
            this.#source.refuseMissingNames(declaration);
        const [fields, required] = [[], []];
        for (const symbol of type.getProperties().filter((one) => this.#isField(one))) {
            const declared = symbol.declarations?.find((one) => !this.#source.isBuiltIn(one));
            if (declared)
                this.#source.refuseMissingNames(declared);
            const own = this.#checker.getTypeOfSymbol(symbol);
            const schema = this.#union(this.valuesOf(own), declared ?? outer);
            fields.push([symbol.name, Object.assign(schema, this.#source.keywordsOf(declared))]);
            if (!this.mayBeAbsent(own))
                required.push(symbol.name);
        }
        const indexed = this.#checker.getIndexInfosOfType(type);
        const others = indexed.flatMap((index) => this.valuesOf(index.type));
        return {
            ...this.#source.keywordsOf(declarations[0]),
            type: 'object',
            ...(fields.length > 0 && { properties: Object.fromEntries(fields) }),
            ...(required.length > 0 && { required }),
            ...(others.length > 0 ? { additionalProperties: this.#union(others, outer) } : CLOSED),
        };
    }
    /** JSON leaves out symbol keys, `#private` fields, and what a class has on its prototype. */
    #isField({ escapedName, flags, valueDeclaration }) {
        const { Method, Accessor } = this.#ts.SymbolFlags;
        const isOfClass = valueDeclaration && this.#ts.isClassLike(valueDeclaration.parent);
        return !/^__[@#]/.test(escapedName) && !(isOfClass && flags & (Method | Accessor));
    }
}
const partsOf = (type) => (type.isIntersection() ? type.types : [type]);
/** Returns a template literal type's pattern. Only the template's fixed parts are checked. */
function patternOf(type) {
    const { texts } = type;
    return `^${texts.map((text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')).join('[\\s\\S]*')}$`;
}

/** What BullMQ stores for a job that is given no data. */
const NO_DATA = { type: 'object', ...CLOSED };
function payloadsIn(read, typeName) {
    const checker = read.program.getTypeChecker();
    const { Any, Unknown, StringLike, Object: IsObject } = read.library.ts.TypeFlags;
    const source = new TypeSource(read);
    source.refuseMissingNames(read.declaration);
    const branchesOf = (type) => (type.isUnion() ? type.types : [type]);
    const namesOf = (job) => {
        const name = job.getProperty('name');
        return name ? branchesOf(checker.getTypeOfSymbol(name)) : [];
    };
    const isNamed = (job) => namesOf(job).length > 0 &&
        namesOf(job).every((name) => name.isStringLiteral()) &&
        // Otherwise a job with `payload` in place of `data` would be taken for a job without data.
        (job.getProperty('data') !== undefined || job.getProperties().length === 1);
    const isOneJob = (job) => job.getProperty('data') && namesOf(job).some(({ flags }) => flags & StringLike);
    const jobs = branchesOf(read.type);
    const isUnion = jobs.every(isNamed);
    /** For each type of job, the members that give its payload. Undefined stands for no data. */
    const members = new Map();
    if (isUnion) {
        for (const job of jobs) {
            for (const { value } of namesOf(job))
                members.set(value, [...(members.get(value) ?? []), job.getProperty('data')]);
        }
    }
    else if (jobs.length === 1 && !isOneJob(jobs[0]) && !checker.isArrayLikeType(jobs[0])) {
        for (const member of checker.getPropertiesOfType(jobs[0]))
            members.set(member.name, [member]);
    }
    if (members.size === 0) {
        throw new Error(`${typeName} must be a map of job types to payloads, or a union of { name, data } with a fixed name in each`);
    }
    function schemaOf(payloadMembers) {
        const writer = new TypeSchema(read, source);
        const declarations = payloadMembers.flatMap((member) => member?.declarations ?? []);
        for (const declaration of declarations)
            source.refuseMissingNames(declaration);
        const types = payloadMembers.map((one) => one ? checker.getTypeOfSymbol(one) : checker.getVoidType());
        const values = types.flatMap((type) => writer.valuesOf(type));
        if (values.length === 0)
            return NO_DATA;
        const takesEmpty = (type) => type.flags & (Any | Unknown | IsObject) &&
            type.getProperties().every((field) => writer.mayBeAbsent(checker.getTypeOfSymbol(field)));
        const needsEmpty = types.some((type) => writer.mayBeAbsent(type)) && !values.some(takesEmpty);
        const others = needsEmpty ? [{ type: 'object', maxProperties: 0 }] : [];
        return writer.write(values, declarations[0] ?? read.declaration, others);
    }
    const names = [...members.keys()].sort();
    const contracts = names.map((name) => [name, { schema: schemaOf(members.get(name) ?? []) }]);
    return { isUnion, contracts: Object.fromEntries(contracts) };
}

const schemas = defineCommand({
    name: 'schemas',
    summary: 'Write a catalog from the TypeScript types of your jobs',
    operands: ['FILE#TYPE'],
    options: {
        ...OUT_OPTION,
        check: {
            type: 'boolean',
            help: 'Write nothing, and exit with 1 if the file of --out is stale',
        },
        name: { type: 'string', placeholder: 'NAME', help: "The catalog's name (default: the type's)" },
        tsconfig: { type: 'string', placeholder: 'FILE', help: 'Default: the nearest tsconfig.json' },
    },
    details: [
        'TYPE is an exported map of job types to payloads, or a union of { name, data }.',
        "It writes a TypeScript module, or the catalog's file if --out ends in .json.",
        'It needs the package ts-json-schema-generator.',
        '',
        'Example: queue-contract schemas src/jobs.ts#Jobs --out src/contracts.ts',
    ],
    async run({ operands: [operand], options, output }) {
        const { out, check, tsconfig } = options;
        const [, path, typeName] = /^(.+\.[cm]?tsx?)#([\w$]+)$/s.exec(operand) ?? [];
        if (!path)
            throw new UsageError('Name a TypeScript file and a type in it, as in jobs.ts#Jobs');
        if (check && out === undefined)
            throw new UsageError('--check needs --out');
        const { isUnion, contracts } = payloadsIn(await readType(path, typeName, tsconfig), typeName);
        const definition = { name: options.name ?? typeName, contracts };
        // This compiles each contract, so that no mistake waits for the first job of its type.
        const file = defineCatalog(definition).toJSON();
        const text = out?.endsWith('.json')
            ? JSON.stringify(file, null, 2)
            : moduleText(definition, { path, typeName, isUnion, out });
        const facts = { catalog: definition.name, types: Object.keys(contracts) };
        if (!check) {
            await writeText(text, { out, input: operand, facts, output });
            return EXIT.fine;
        }
        const saved = await readFile(out, 'utf8').catch((error) => {
            if (error.code === 'ENOENT')
                return '';
            throw fileError(out, error);
        });
        const isStale = !isSameCode(saved, text);
        await output.result({ ...facts, file: out, isStale }, [
            isStale ? `${out} is stale. Run this again without --check.` : `${out} is up to date.`,
        ]);
        return isStale ? EXIT.findings : EXIT.fine;
    },
});

/** The cap on `--depth`. No message is nested this deep. */
const MAX_DEPTH = 1000;
const BAR_WIDTH = 30;
const FIELDS_SHOWN = 8;
/** A field's children are drawn only if the field makes up at least this share of the message. */
const MIN_SHARE_TO_EXPAND = 0.1;
const size = defineCommand({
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
        if (!/^[1-9]\d*$/.test(options.depth))
            throw new UsageError('--depth takes a number from 1');
        const contract = await loadContract(operand, options);
        const limit = contract.maxBytes;
        let largest;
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
                if (bytes > limit)
                    totals.overLimit += 1;
                if (largest && bytes <= largest.bytes)
                    continue;
                largest = { ...message, bytes };
            }
            output.progress(`${count(totals.measured)} measured`);
        }
        if (largest) {
            const { body, ...place } = largest;
            if (looksLikeList(body))
                output.warn(`warning: ${place.file}:${place.line}: ${LIST_HINT}`);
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
function fieldSizes(body, depth) {
    const { api } = coreFor(bindingOf(anyJson));
    const sorted = (fields) => fields
        .map(({ path, bytes, fields: inner }) => ({ path, bytes, fields: sorted(inner) }))
        .sort((a, b) => b.bytes - a.bytes);
    return sorted(api.field_sizes(body, Math.min(depth, MAX_DEPTH)));
}
function draw(fields, total, limit) {
    const numberWidth = count(Math.max(total, limit)).length;
    function row(label, bytes, whole) {
        const filled = Math.round(Math.min(1, bytes / whole) * BAR_WIDTH);
        return [
            '█'.repeat(filled).padEnd(BAR_WIDTH, '·'),
            count(bytes).padStart(numberWidth),
            `${((100 * bytes) / whole).toFixed(1)}%`.padStart(6),
            label,
        ];
    }
    function rows(siblings, indent) {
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
    const margin = total > limit ? `${count(total - limit)} over` : `${count(limit - total)} to spare`;
    return table([
        row(`of the limit of ${count(limit)} bytes: ${margin}`, total, limit),
        [],
        ...rows(fields, ''),
    ]);
}

/**
 * Reports a selection that matches nothing, so that a mistyped id or filter does not look like
 * success.
 */
async function checkSelection({ deadLetters }, filter, output) {
    for (const id of filter.ids ?? []) {
        if (!(await deadLetters.show(id)))
            throw new Error(`There is no dead letter ${id}.`);
    }
    if ((await deadLetters.list({ ...filter, limit: 1 })).length === 0) {
        output.warn('No open dead letter matches. `dead-letters summary` shows those that there are.');
    }
}

const TARGET_OPTIONS = {
    to: { type: 'string', placeholder: 'MODULE', help: 'A module that exports a transport' },
    out: { type: 'string', short: 'o', placeholder: 'FILE', help: 'Append JSON Lines to this' },
};
const redrive = defineCommand({
    name: 'dead-letters redrive',
    summary: 'Send dead letters again, to a queue or a JSON Lines file',
    operands: ['[ID...]'],
    options: {
        ...TARGET_OPTIONS,
        'per-second': { type: 'string', placeholder: 'N', help: 'Send at most this many a second' },
        ...SELECTION_OPTIONS,
        ...STORE_OPTIONS,
    },
    details: [
        'MODULE is queue.js for its default export, or queue.js#digests for a named one. Ctrl-C stops',
        'it after the message under way. Exits with 1 if it was stopped, or had to skip a dead letter.',
        '',
        'Example: queue-contract dead-letters redrive --http-status 503 --per-second 20 --to queue.js',
    ],
    async run({ operands, options, output }) {
        const filter = selectionOf(options, operands);
        const perSecond = rateOf(options['per-second']);
        const to = await targetOf(options);
        const { actor, dryRun } = actionOf(options);
        const onProgress = ({ total, redriven, skipped }) => output.progress(`${redriven + skipped} of ${total}, ${skipped} skipped. Ctrl-C stops.`);
        const report = await withStore(options, async (store) => {
            await checkSelection(store, filter, output);
            return untilInterrupted((signal) => store.deadLetters.redrive(filter, { to, dryRun, actor, perSecond, onProgress, signal })).catch(namingFile(options));
        });
        const count = counted(report.redriven.length, 'dead letter');
        await output.result({ ...report, dryRun }, [
            ...report.skipped.map(skippedText),
            `${dryRun ? 'Would redrive' : 'Redrove'} ${count}.`,
            ...(report.stopped ? ['Stopped. The rest are still open: run it again to go on.'] : []),
        ]);
        return report.skipped.length > 0 || report.stopped ? EXIT.findings : EXIT.fine;
    },
});
async function targetOf(options) {
    const { to, out } = options;
    const targets = [to, out].filter((target) => target !== undefined).length;
    if (targets > 1 || (targets === 0 && !options['dry-run'])) {
        throw new UsageError('Give one of --to and --out, or try it with --dry-run');
    }
    if (to !== undefined)
        return loadTransport(to);
    return out === undefined ? undefined : { jsonLines: out };
}
function namingFile({ out }) {
    return (error) => {
        throw out !== undefined && error.path === out ? fileError(out, error) : error;
    };
}
function rateOf(text) {
    if (text === undefined)
        return undefined;
    if (/^\d*\.?\d+$/.test(text) && Number(text) > 0)
        return Number(text);
    throw new UsageError('--per-second takes a number above 0, such as 20 or 0.5');
}
/** The first Ctrl-C aborts the signal. A second Ctrl-C ends the process as usual. */
async function untilInterrupted(work) {
    const stopping = new AbortController();
    const stop = () => stopping.abort();
    process.once('SIGINT', stop).once('SIGTERM', stop);
    try {
        return await work(stopping.signal);
    }
    finally {
        process.off('SIGINT', stop).off('SIGTERM', stop);
    }
}

const correct = defineCommand({
    name: 'dead-letters correct',
    summary: 'Redrive a dead letter with a corrected body',
    operands: ['ID', 'FILE'],
    options: {
        contract: { type: 'string', placeholder: 'CONTRACT', help: 'What the body must pass' },
        envelope: {
            type: 'string',
            placeholder: 'NAME|JSON',
            help: 'With --contract: what the message is in, such as sns',
        },
        for: {
            type: 'string',
            placeholder: 'MODULE',
            help: 'In place of those: a module that exports the consumer or router',
        },
        ...CONTRACT_OPTIONS,
        ...TARGET_OPTIONS,
        ...ACTION_OPTIONS,
        ...STORE_OPTIONS,
    },
    details: [
        "FILE is the whole message, with any envelope. It must keep the job's key and subject, unless",
        'they were at fault. Exits with 1 if it is refused.',
        '',
        ...CATALOG_HELP,
        '',
        'Example: queue-contract dead-letters show 42 --out body.json, edit that, and then',
        '         queue-contract dead-letters correct 42 body.json --contract invoice.json --to queue.js',
    ],
    async run({ operands: [id, file], options, output }) {
        const { contract, envelope, for: module } = options;
        if (module === undefined ? contract === undefined : (contract ?? envelope) !== undefined) {
            throw new UsageError('Give either --contract, with any --envelope, or --for');
        }
        const to = await targetOf(options);
        const body = await readBody(file);
        const reader = contract === undefined
            ? { consumer: await loadConsumer(module) }
            : { ...(await loadReader(contract, options)), envelope: envelopeOf(envelope) };
        const action = actionOf(options);
        const { dryRun } = action;
        try {
            await withStore(options, (store) => store.deadLetters
                .correct(id, { ...reader, ...action, body, to })
                .catch(namingFile(options)));
        }
        catch (error) {
            const isInvalid = error instanceof InvalidMessageError;
            if (!isInvalid && !(error instanceof CorrectionError))
                throw error;
            const { code, message } = error;
            const issues = isInvalid ? error.issues : undefined;
            const hint = isInvalid ? (fileHint(body, error) ?? error.hint) : undefined;
            const faults = issues?.map((issue) => `${code} at ${pathText(issue.path)}: ${issue.message}`);
            await output.result({ id, corrected: false, code, message, issues, hint, dryRun }, [
                ...(faults ?? [`${code}: ${message}`]),
                ...(hint ? [`  hint: ${hint}`] : []),
            ]);
            return EXIT.findings;
        }
        const text = `${dryRun ? 'Would redrive' : 'Redrove'} dead letter ${id} with the corrected body.`;
        await output.result({ id, corrected: true, dryRun }, [text]);
        return EXIT.fine;
    },
});
/** Reads a corrected body, without the BOM and the final line end that an editor may add. */
async function readBody(file) {
    const saved = await readFile(file).catch((error) => {
        throw fileError(file, error);
    });
    refuseOtherEncodings(saved, file);
    return Buffer.from(saved.toString('latin1').replace(/^\xef\xbb\xbf|\r?\n$/g, ''), 'latin1');
}

const summary = defineCommand({
    name: 'dead-letters summary',
    summary: 'Count open dead letters by reason, path, version, type and error',
    operands: [],
    options: { ...FILTER_OPTIONS, ...STORE_OPTIONS },
    async run({ options, output }) {
        const filter = filterOf(options);
        const groups = await withStore(options, (store) => store.deadLetters.summary(filter));
        await printTable(output, groups, {
            COUNT: (group) => group.count,
            CONSUMER: (group) => group.consumer,
            REASON: (group) => group.reason,
            PATH: (group) => pathText(group.path),
            VERSION: (group) => group.version,
            TYPE: (group) => group.type,
            ERROR: (group) => errorText(group.error),
            OLDEST: (group) => time(group.oldestAt),
            NEWEST: (group) => time(group.newestAt),
        });
        return EXIT.fine;
    },
});
const list = defineCommand({
    name: 'dead-letters list',
    summary: 'List dead letters',
    operands: [],
    options: {
        ...FILTER_OPTIONS,
        state: {
            type: 'string',
            placeholder: 'STATE',
            help: 'open, redriven, discarded, erased or any',
            default: 'open',
        },
        order: {
            type: 'string',
            placeholder: 'oldest|newest',
            help: 'Which come first',
            default: 'oldest',
        },
        after: { type: 'string', placeholder: 'ID', help: 'Start after this id' },
        limit: { type: 'string', placeholder: 'N', help: 'Up to 10000', default: '100' },
        ...STORE_OPTIONS,
    },
    async run({ options, output }) {
        const page = {
            ...filterOf(options),
            state: options.state,
            order: options.order,
            after: options.after,
            limit: integer(options.limit, '--limit'),
        };
        const letters = await withStore(options, (store) => store.deadLetters.list(page));
        await printTable(output, letters, {
            ID: (letter) => letter.id,
            SINCE: (letter) => time(letter.createdAt),
            CONSUMER: (letter) => letter.consumer,
            REASON: (letter) => letter.reason,
            STATE: (letter) => letter.state,
            BYTES: (letter) => letter.bytes,
            JOB: (letter) => identifiersText(letter.identifiers) || undefined,
        });
        if (letters.length === page.limit) {
            output.warn(`There may be more: add --after ${letters[page.limit - 1].id}`);
        }
        return EXIT.fine;
    },
});
const show = defineCommand({
    name: 'dead-letters show',
    summary: 'Show why a message was dead-lettered',
    operands: ['ID'],
    options: {
        body: { type: 'boolean', help: "Also print the body, and the error's message and stack" },
        out: { type: 'string', short: 'o', placeholder: 'FILE', help: 'Save the exact body here' },
        ...STORE_OPTIONS,
    },
    async run({ operands: [id], options, output }) {
        const { out } = options;
        const wanted = { body: options.body || out !== undefined };
        const found = await withStore(options, (store) => store.deadLetters.show(id, wanted));
        if (!found)
            throw new Error(`There is no dead letter ${id}.`);
        const { body, correctedBody, errorMessage, stack, ...letter } = found;
        if (out !== undefined) {
            if (!body)
                throw new Error(`Dead letter ${id} was ${letter.state}, and its body is gone.`);
            await writeFile(out, body, { mode: 0o600 }).catch((error) => {
                throw fileError(out, error);
            });
        }
        // A corrected body has passed a contract, and so is UTF-8.
        const words = { errorMessage, stack, correctedBody: correctedBody?.toString() };
        const content = options.body ? { ...words, ...(body && bodyAsJson(body)) } : {};
        await output.result({ ...letter, ...content }, describe$2(letter, content));
        return EXIT.fine;
    },
});
const discard = defineCommand({
    name: 'dead-letters discard',
    summary: 'Close dead letters for good, and remove their bodies',
    operands: ['[ID...]'],
    options: { ...SELECTION_OPTIONS, ...STORE_OPTIONS },
    async run({ operands, options, output }) {
        const filter = selectionOf(options, operands);
        const { actor, dryRun } = actionOf(options);
        const discarded = await withStore(options, async (store) => {
            await checkSelection(store, filter, output);
            return store.deadLetters.discard(filter, { actor, dryRun });
        });
        const verb = dryRun ? 'Would discard' : 'Discarded';
        await output.result({ discarded, dryRun }, [`${verb} ${counted(discarded, 'dead letter')}.`]);
        return EXIT.fine;
    },
});
async function printTable(output, rows, columns) {
    const cells = rows.map((row) => Object.values(columns).map((cell) => String(cell(row) ?? '-')));
    const [heading, ...lines] = table([Object.keys(columns), ...cells]);
    await output.text([rows.length > 0 ? heading : 'There are no such dead letters.']);
    for (const [i, row] of rows.entries())
        await output.result(row, [lines[i]]);
}
function describe$2(letter, content) {
    const facts = labelled({
        id: letter.id,
        consumer: letter.consumer,
        type: letter.type,
        reason: letter.reason,
        state: letter.isCorrected ? `${letter.state}, with a corrected body` : letter.state,
        job: identifiersText(letter.identifiers),
        'job key': letter.jobKey,
        'message id': letter.messageId,
        version: letter.version,
        bytes: letter.bytes,
        deliveries: letter.deliveries,
        'first seen': time(letter.createdAt),
        'last seen': time(letter.lastSeenAt),
        error: errorText(letter.error),
        'error message': content.errorMessage,
        'uncertain steps': letter.uncertainSteps.join(', '),
        hint: letter.hint,
    });
    const issues = letter.issues.map(({ path, keyword, offset }) => [
        'issue',
        `${pathText(path)} breaks the rule '${keyword}'${offset === undefined ? '' : `, at byte ${offset}`}`,
    ]);
    const section = (text, ...heading) => text ? ['', ...heading, ...text.split(/\r?\n/)] : [];
    return [
        ...table([...facts, ...issues]),
        ...section(content.stack),
        ...section(content.bodyBase64, 'Not UTF-8. In base64:'),
        ...section(content.body),
        ...section(content.correctedBody, 'Corrected to:'),
    ];
}

const SELECTORS = {
    consumer: { type: 'string', placeholder: 'NAME', help: 'The consumer or router of the job' },
    'job-key': { type: 'string', placeholder: 'HEX', help: 'The hashed key of an audit record' },
    subject: { type: 'string', placeholder: 'ID', help: 'Show every job of this subject' },
    'dead-letter': { type: 'string', placeholder: 'ID', help: 'Show the events of this dead letter' },
};
const history = defineCommand({
    name: 'history',
    summary: 'Show what happened to a job, attempt by attempt',
    operands: ['[KEY...]'],
    options: { ...SELECTORS, ...STORE_OPTIONS },
    details: [
        "KEY is the values of the contract's idempotencyKey, in its order. Exits with 1 if there is no",
        'such job.',
        '',
        'Example: queue-contract history --consumer digest-mailer cus_42 2026-W10',
    ],
    async run({ operands, options, output }) {
        const { subject, 'job-key': jobKey, 'dead-letter': id } = options;
        if ([operands[0], subject, jobKey, id].filter((way) => way !== undefined).length !== 1) {
            throw new UsageError('Give one of KEY, --job-key, --subject and --dead-letter');
        }
        if (id !== undefined) {
            const events = await withStore(options, (store) => store.deadLetters.history(id));
            if (events.length === 0)
                output.warn(`There is no dead letter ${id}.`);
            const lines = eventLines(events);
            await output.results(events.map((data, i) => ({ data, lines: [lines[i]] })));
            return events.length > 0 ? EXIT.fine : EXIT.findings;
        }
        const find = finder(operands, options);
        const jobs = (await withStore(options, find)).filter((job) => job !== undefined);
        if (jobs.length === 0)
            output.warn('There is no record of such a job.');
        for (const [i, job] of jobs.entries()) {
            await output.result(job, [...(i > 0 ? [''] : []), ...describe$1(job)]);
        }
        return jobs.length > 0 ? EXIT.fine : EXIT.findings;
    },
});
function finder(words, { consumer, subject, 'job-key': jobKey }) {
    if (jobKey !== undefined)
        return async (store) => [await store.history({ jobKey })];
    if (consumer === undefined) {
        if (subject === undefined)
            throw new UsageError('KEY needs --consumer');
        return (store) => store.subjectHistory(subject);
    }
    return async (store) => {
        const names = await withRoutes(store, consumer);
        if (subject !== undefined) {
            return (await store.subjectHistory(subject)).filter((job) => names.includes(job.consumer));
        }
        const keys = keyReadings(words);
        return Promise.all(names.flatMap((name) => keys.map((key) => store.history({ consumer: name, key }))));
    };
}
/** A router keeps no jobs itself, so its name stands for its routes, as it does in `status`. */
async function withRoutes(store, consumer) {
    const selected = await store.health({ consumer });
    return [...new Set([consumer, ...selected.map((it) => it.consumer)])];
}
function describe$1(job) {
    const facts = labelled({
        consumer: job.consumer,
        job: identifiersText(job.identifiers),
        'job key': job.jobKey,
        state: job.reason ? `${job.state} (${job.reason})` : job.state,
        version: job.version,
        attempts: job.attempts,
        due: job.dueAt && time(job.dueAt),
        'dead letter': job.deadLetterId,
    });
    const steps = job.steps.map(({ name, state, key }) => [`step ${name}`, `${state}, key ${key}`]);
    const { headline, sentences } = verdictOf(job, Date.now());
    const verdict = [headline, ...sentences.map(({ text }) => text)].join(' ');
    return [...table([...facts, ...steps]), '', verdict, '', ...eventLines(job.events)];
}
function eventLines(events) {
    return table(events.map((event) => [time(event.at), event.event, detailsOf(event)]));
}
function detailsOf(event) {
    const details = labelled({
        by: event.actor,
        attempt: event.attempt,
        reason: event.reason,
        error: errorText(event.error),
        at: event.paths?.map(pathText).join(' '),
        delay: event.delayMs ? `${event.delayMs} ms` : undefined,
        step: event.step && `${event.step} ${event.resolvedAs}`,
        'dead letter': event.deadLetterId,
        version: event.version,
        bytes: event.bytes,
        message: event.messageId,
    });
    return details.map((pair) => pair.join(' ')).join(', ');
}

const resolve = defineCommand({
    name: 'dead-letters resolve',
    summary: 'Record whether uncertain steps took effect',
    operands: ['[ID...]', 'sent|not-sent'],
    options: {
        step: { type: 'string', placeholder: 'NAME', help: 'The step, if several are uncertain' },
        result: { type: 'string', placeholder: 'JSON', help: 'With sent: what ctx.once is to return' },
        ...SELECTION_OPTIONS,
        ...STORE_OPTIONS,
    },
    details: [
        'Ask the provider first. After a redrive, a step that was sent is skipped, and one that was not',
        'is called again. Exits with 1 if a dead letter had to be skipped.',
        '',
        'Example: queue-contract dead-letters resolve not-sent --error-code ECONNREFUSED --dry-run',
    ],
    async run({ operands, options, output }) {
        const as = operands.at(-1);
        if (as !== 'sent' && as !== 'not-sent')
            throw new UsageError('Say sent or not-sent');
        const filter = selectionOf(options, operands.slice(0, -1));
        const result = options.result === undefined ? undefined : json(options.result, '--result');
        const { actor, dryRun } = actionOf(options);
        const resolution = { as, step: options.step, result, actor };
        const { ids = [], ...others } = filter;
        if (ids.length === 1 && !dryRun && Object.values(others).every((one) => one === undefined)) {
            const [id] = ids;
            const step = await withStore(options, (store) => store.deadLetters.resolve(id, resolution));
            const next = `Redrive dead letter ${id} to finish its job.`;
            await output.result({ id, step, as }, [`Step '${step}' is recorded as ${as}. ${next}`]);
            return EXIT.fine;
        }
        const report = await withStore(options, async (store) => {
            await checkSelection(store, filter, output);
            return store.deadLetters.resolveAll(filter, { ...resolution, dryRun });
        });
        const counts = new Map();
        for (const { step } of report.resolved)
            counts.set(step, (counts.get(step) ?? 0) + 1);
        const verb = dryRun ? 'Would record' : 'Recorded';
        const lines = [...counts].map(([step, count]) => `${verb} step '${step}' as ${as} for ${counted(count, 'dead letter')}.`);
        if (lines.length === 0)
            lines.push('No step was resolved.');
        else if (!dryRun)
            lines.push('Redrive them to finish their jobs.');
        await output.result({ ...report, as, dryRun }, [...report.skipped.map(skippedText), ...lines]);
        return report.skipped.length > 0 ? EXIT.findings : EXIT.fine;
    },
});

const status = defineCommand({
    name: 'status',
    summary: 'Count jobs by state, and show overdue jobs and the versions in use',
    operands: [],
    options: {
        consumer: { type: 'string', placeholder: 'NAME', help: 'Only this consumer or router' },
        'overdue-after': {
            type: 'string',
            placeholder: 'AGE',
            help: 'How late an unfinished job must be to count as overdue',
            default: '5m',
        },
        'max-overdue': {
            type: 'string',
            placeholder: 'N',
            help: 'How many jobs may be overdue',
            default: '0',
        },
        'max-dead-letters': {
            type: 'string',
            placeholder: 'N',
            help: 'How many dead letters may be open',
            default: '0',
        },
        'dead-letters-since': {
            type: 'string',
            placeholder: 'TIME',
            help: 'Count only the dead letters from then, such as 1h (ago)',
        },
        ...STORE_OPTIONS,
    },
    details: [
        'Exits with 1 if every attempt of a consumer is failing, if an outbox is overdue, or if the',
        'consumers together have more overdue jobs or open dead letters than are allowed.',
        '',
        'Example: queue-contract status --dead-letters-since 1h --max-dead-letters 5',
    ],
    async run({ options, output }) {
        const overdueAfterMs = durationMs(options['overdue-after'], '--overdue-after');
        const { consumer } = options;
        const [mostOverdue, mostOpen] = ['max-overdue', 'max-dead-letters'].map((flag) => integer(options[flag], `--${flag}`));
        const from = options['dead-letters-since'];
        const since = from === undefined ? undefined : moment(from, '--dead-letters-since');
        const [all, recent] = await withStore(options, (store) => Promise.all([
            store.status({ consumer, overdueAfterMs }),
            since && store.deadLetters.summary({ consumer, since }),
        ]));
        if (all.length === 0) {
            await output.text([`There are no records${consumer === undefined ? '' : ' of that name'}.`]);
            // Otherwise an alert with a mistyped name would never fire.
            if (consumer !== undefined)
                return EXIT.findings;
        }
        for (const one of all)
            await output.result(one, describe(one));
        const sumOf = (count) => all.reduce((sum, one) => sum + one[count], 0);
        const needsCare = sumOf('overdue') > mostOverdue ||
            (recent ? totalOf(recent) : sumOf('openDeadLetters')) > mostOpen ||
            all.some(({ outbox, activity }) => outbox?.isOverdue || activity?.failingSince);
        return needsCare ? EXIT.findings : EXIT.fine;
    },
});
function describe(status) {
    const jobs = Object.entries(status.jobs).map(([state, count]) => `${count} ${state}`);
    const { outbox, activity } = status;
    const sentences = activity ? activityText(activity, Date.now()) : [];
    const rows = [
        ...(activity ? [['now', activity.condition]] : []),
        ...sentences.map((sentence) => ['', sentence]),
        ['jobs', jobs.join(', ')],
        ['open dead letters', String(status.openDeadLetters)],
        ['overdue', String(status.overdue)],
        ...status.oldestOverdue.map((job) => [
            '',
            `${identifiersText(job.identifiers)} (${job.state}, due ${time(job.dueAt)})`,
        ]),
        ...(outbox
            ? [['outbox', `${outbox.backlog} waiting, the oldest since ${time(outbox.oldestAt)}`]]
            : []),
        ...status.versions.map(({ version, lastSeenAt }) => [
            `version ${version}`,
            `last seen ${time(lastSeenAt)}`,
        ]),
    ];
    return [status.consumer, ...table(rows).map((line) => `  ${line}`)];
}

const migrate = defineCommand({
    name: 'migrate',
    summary: "Create or update the store's tables",
    operands: [],
    options: {
        sql: { type: 'boolean', help: 'Print the migrations as SQL, and connect to nothing' },
        'accept-data-loss': { type: 'boolean', help: 'Do not refuse a Redis that could lose records' },
        ...STORE_OPTIONS,
    },
    async run({ options, output }) {
        if (options.sql) {
            const sql = migrationScript(options.schema);
            await output.result({ sql }, sql.split('\n'));
            return EXIT.fine;
        }
        const onProgress = ({ task, done, total }) => output.warn(`[${done + 1}/${total}] ${task}`);
        const opening = { mayCreate: true, checksSettings: !options['accept-data-loss'] };
        const applied = await withStore(options, (store) => store.migrate({ onProgress }), opening);
        const lines = applied.map((number) => `Applied migration ${number}.`);
        await output.result({ applied }, lines.length > 0 ? lines : ['The tables are up to date.']);
        return EXIT.fine;
    },
});
const erase = defineCommand({
    name: 'erase',
    summary: "Remove a subject's data and identifiers from the store",
    operands: ['SUBJECT'],
    options: { ...ACTION_OPTIONS, ...STORE_OPTIONS },
    details: [
        "SUBJECT is a value of the contract's subject field, such as a customer's id. This cannot be",
        'undone. `queue-contract history --subject SUBJECT` shows the jobs that it concerns.',
        "Dead letters that may be the subject's, but cannot be searched, are counted and left to you.",
    ],
    async run({ operands: [subject], options, output }) {
        const action = actionOf(options);
        const erased = await withStore(options, (store) => store.erase(subject, action));
        const [verb, remove] = action.dryRun ? ['Would erase', 'Would remove'] : ['Erased', 'Removed'];
        const unsent = erased.outbox ? [`${remove} ${counted(erased.outbox, 'unsent message')}.`] : [];
        await output.result({ ...erased, ...(action.dryRun && { dryRun: true }) }, [
            `${verb} ${recordsText(erased)}.`,
            ...unsent,
            ...(erased.notDeleted ? [notDeletedText(erased.notDeleted)] : []),
            ...(erased.notSearched ? [notSearchedText(erased.notSearched)] : []),
        ]);
        return EXIT.fine;
    },
});
const prune = defineCommand({
    name: 'prune',
    summary: 'Remove expired payloads, and records past their retention',
    operands: [],
    options: {
        jobs: { type: 'string', placeholder: 'AGE', help: 'Keep jobs this long', default: '30d' },
        'dead-letters': {
            type: 'string',
            placeholder: 'AGE',
            help: 'Keep closed dead letters this long',
            default: '30d',
        },
        'open-dead-letters': {
            type: 'string',
            placeholder: 'AGE',
            help: 'Keep open dead letters and their jobs this long (default: for ever)',
        },
        'batch-size': {
            type: 'string',
            placeholder: 'N',
            help: 'Records removed in one statement',
            default: '1000',
        },
        ...STORE_OPTIONS,
    },
    details: [
        'A message that arrives after its record was pruned is a new job, so keep jobs for longer than',
        'the broker keeps messages.',
    ],
    async run({ options, output }) {
        const open = options['open-dead-letters'];
        const retention = {
            openDeadLettersMs: open === undefined ? undefined : durationMs(open, '--open-dead-letters'),
            jobsMs: durationMs(options.jobs, '--jobs'),
            deadLettersMs: durationMs(options['dead-letters'], '--dead-letters'),
            batchSize: integer(options['batch-size'], '--batch-size'),
        };
        const pruned = await withStore(options, (store) => store.prune(retention));
        await output.result(pruned, [`Removed ${recordsText(pruned)}.`]);
        return EXIT.fine;
    },
});
function recordsText({ jobs, deadLetters, payloads }) {
    const letters = counted(deadLetters, 'dead letter');
    return `${counted(jobs, 'job')}, ${letters} and ${counted(payloads, 'payload')}`;
}

const storeCommands = [
    migrate,
    status,
    history,
    summary,
    list,
    show,
    resolve,
    redrive,
    correct,
    discard,
    erase,
    prune,
];

const types = defineCommand({
    name: 'types',
    summary: "Write TypeScript declarations for a contract's messages",
    operands: ['CONTRACT'],
    options: { ...OUT_OPTION, ...CONTRACT_OPTIONS },
    details: [
        ...CATALOG_HELP,
        'It needs the package json-schema-to-typescript.',
        '',
        'Example: queue-contract types invoice.yaml --out invoice.d.ts',
    ],
    async run({ operands: [operand], options, output }) {
        const contract = await loadContractOrCatalog(operand, options);
        const { compile } = await import('json-schema-to-typescript').catch((cause) => {
            if (cause.code !== 'ERR_MODULE_NOT_FOUND')
                throw cause;
            throw new Error('types needs a package that is not installed: npm install --save-dev json-schema-to-typescript');
        });
        const text = await declarationsOf(contract.toJSON(), compile);
        const facts = { contract: contract.name };
        await writeText(text, { out: options.out, input: operand, facts, output });
        return EXIT.fine;
    },
});

const commands = [
    check,
    size,
    compat,
    exportContract,
    types,
    schemas,
    infer,
    docs,
    ...storeCommands,
    webConsole,
];
const args = process.argv.slice(2);
const output = createOutput(args.includes('--json') || /--format[= ]json\b/.test(args.join(' ')));
async function main() {
    const command = commands.find(({ name }) => name.split(' ').every((word, i) => word === args[i]));
    try {
        return await (command ? command.run(args.slice(command.name.split(' ').length)) : overview());
    }
    catch (error) {
        const message = withoutPasswords(error instanceof Error ? error.message : String(error));
        const help = ['queue-contract', command?.name, '--help'].filter(Boolean).join(' ');
        for (const line of `error: ${message}`.split('\n'))
            output.warn(line);
        if (error instanceof UsageError)
            output.warn(`See '${help}'.`);
        await output.result({ error: message }, []);
        return EXIT.wrongCall;
    }
}
/** An error may quote a misplaced argument, and that may be a database's URL. */
function withoutPasswords(text) {
    return text.replace(/(?<=\w:\/\/)[^\s/:]*:\S*(?=@)|(?<=\bpassword=)[^\s&']+/g, '***');
}
/** Answers a call that names no subcommand, or only a group of them. */
async function overview() {
    if (args[0] === '--version') {
        const { version } = createRequire(import.meta.url)('../../../package.json');
        await output.result({ version }, [version]);
        return EXIT.fine;
    }
    const group = commands.filter(({ name }) => name.startsWith(`${args[0]} `));
    if (args.includes('--help') || args.includes('-h') || args[0] === 'help') {
        await createOutput(false).text(helpText(group.length > 0 ? group : commands));
        return EXIT.fine;
    }
    if (group.length > 0) {
        throw new UsageError(`Choose one of: ${group.map(({ name }) => name).join(', ')}`);
    }
    if (args.length > 0)
        throw new UsageError(`Unknown command '${args[0]}'`);
    for (const line of helpText(commands))
        output.warn(line);
    return EXIT.wrongCall;
}
function helpText(listed) {
    return [
        'Usage: queue-contract COMMAND [options]',
        '',
        ...table(listed.map(({ name, summary }) => [`  ${name}`, summary])),
        '',
        'Every command takes --help and --json. --version prints the version.',
        'Exit codes: 0 fine, 1 findings, 2 wrong call.',
    ];
}
printWarnings(output);
// A reader that closes the pipe early, as `head` does, has no verdict, so do not exit with 0.
process.stdout.on('error', (error) => {
    if (error.code !== 'EPIPE')
        output.warn(`error: ${error.message}`);
    process.exit(EXIT.wrongCall);
});
const exitCode = await main();
eraseProgress();
// A user's module may have left a connection open, so exit explicitly once the output is flushed.
await new Promise(setImmediate);
for (const stream of [process.stdout, process.stderr]) {
    await new Promise((written) => stream.write('', written));
}
process.exit(exitCode);
