import { tryDecodeForConsume, tryEncodeForPublish } from '../boundary/codec/calls.js';
import { anyJson } from '../boundary/contract/built-in.js';
import { defineCommand, EXIT } from './command.js';
import { describeFailure } from './failure.js';
import { LIST_HINT, looksLikeList } from './file-hints.js';
import { CONTRACT_HELP, CONTRACT_OPTIONS, loadContract } from './load-contract.js';
import { count, table } from './output.js';
import { MESSAGES_HELP, MESSAGES_OPTIONS, readMessages, } from './read-messages.js';
export const check = defineCommand({
    name: 'check',
    summary: 'Check saved messages against a contract',
    operands: ['CONTRACT', '[FILE...]'],
    options: {
        publish: { type: 'boolean', help: 'Also apply the rules that only producers are held to' },
        ...MESSAGES_OPTIONS,
        quiet: { type: 'boolean', short: 'q', help: 'Print only the summary' },
        ...CONTRACT_OPTIONS,
    },
    details: [
        ...CONTRACT_HELP,
        ...MESSAGES_HELP,
        'It exits with 1 if any message is refused.',
        '',
        'Example: queue-contract check invoice.json dead-letters.jsonl',
    ],
    async run({ operands: [operand, ...files], options, output }) {
        const contract = await loadContract(operand, options);
        const findError = createValidator(contract, options.publish === true);
        // No stack is ever printed, and in a dead-letter export every line makes an error.
        Reflect.set(Error, 'stackTraceLimit', 0);
        const codes = {};
        let checked = 0;
        let refused = 0;
        let mayMistakeLists = forgetsType(contract);
        for await (const batch of readMessages(files, { ...options, contract })) {
            const failures = [];
            for (const message of batch) {
                checked += 1;
                const error = findError(message);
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
/** A schema with fields and no `type` accepts any array, without a look at its items. */
function forgetsType({ schema }) {
    return ['type', 'items', 'prefixItems'].every((keyword) => schema && !(keyword in schema));
}
function createValidator(contract, asProducer) {
    let unlimited;
    /** A pretty-printed message is measured as it would be sent, without its layout. */
    function decode({ body, deadLetterId, messageId }) {
        const isAsQueued = deadLetterId !== undefined || messageId !== undefined;
        if (isAsQueued || body.length <= contract.maxBytes || !body.includes('\n')) {
            return tryDecodeForConsume(body, contract);
        }
        unlimited ??= contract.with({ maxBytes: anyJson.maxBytes });
        const decoded = tryDecodeForConsume(body, unlimited);
        if (!decoded.ok)
            return decoded;
        const compact = tryEncodeForPublish(decoded.value, anyJson);
        return compact.ok ? tryDecodeForConsume(compact.value, contract) : compact;
    }
    return (message) => {
        const decoded = decode(message);
        const result = decoded.ok && asProducer ? tryEncodeForPublish(decoded.value, contract) : decoded;
        return result.ok ? undefined : result.error;
    };
}
