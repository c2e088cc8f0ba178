import { parseArgs } from 'node:util';
import { createOutput, table } from './output.js';
/** `wrongCall` also covers a call that could not be carried out, such as on a missing file. */
export const EXIT = { fine: 0, findings: 1, wrongCall: 2 };
/** A mistake in the arguments. It is printed with a pointer to the subcommand's help. */
export class UsageError extends Error {
}
const SHARED_OPTIONS = {
    json: { type: 'boolean', help: 'Print JSON, one object a line' },
    help: { type: 'boolean', short: 'h', help: 'Print this help' },
};
export function defineCommand(definition) {
    const options = { ...definition.options, ...SHARED_OPTIONS };
    return {
        name: definition.name,
        summary: definition.summary,
        async run(args) {
            const { values, positionals } = parse(args, options);
            if (values.help) {
                await createOutput(false).text(helpText({ ...definition, options }));
                return EXIT.fine;
            }
            countOperands(positionals, definition.operands);
            const output = createOutput(values.json === true || values.format === 'json');
            return definition.run({ operands: positionals, options: values, output });
        },
    };
}
function parse(args, options) {
    try {
        return parseArgs({ args, options, allowPositionals: true });
    }
    catch (error) {
        throw new UsageError(error.message.split(/\.\s/)[0]);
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
function helpText(command) {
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
