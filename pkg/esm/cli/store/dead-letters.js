import { writeFile } from 'node:fs/promises';
import { fileError } from '../../files/file-errors.js';
import { bodyAsJson } from '../../store/json-lines.js';
import { counted, errorText, identifiersText, labelled, pathText, time, } from '../../store/wording.js';
import { defineCommand, EXIT } from '../command.js';
import { table } from '../output.js';
import { actionOf, FILTER_OPTIONS, filterOf, integer, SELECTION_OPTIONS, selectionOf, } from './arguments.js';
import { STORE_OPTIONS, withStore } from './open-store.js';
import { checkSelection } from './selection.js';
export const summary = defineCommand({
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
export const list = defineCommand({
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
export const show = defineCommand({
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
        await output.result({ ...letter, ...content }, describe(letter, content));
        return EXIT.fine;
    },
});
export const discard = defineCommand({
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
function describe(letter, content) {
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
