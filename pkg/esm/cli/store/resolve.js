import { counted, skippedText } from '../../store/wording.js';
import { defineCommand, EXIT, UsageError } from '../command.js';
import { actionOf, json, SELECTION_OPTIONS, selectionOf } from './arguments.js';
import { STORE_OPTIONS, withStore } from './open-store.js';
import { checkSelection } from './selection.js';
export const resolve = defineCommand({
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
