import { type ParseArgsConfig, parseArgs } from 'node:util';
import { createOutput, type Output, table } from './output.js';

/** `wrongCall` also covers a call that could not be carried out, such as on a missing file. */
export const EXIT = { fine: 0, findings: 1, wrongCall: 2 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** A mistake in the arguments. It is printed with a pointer to the subcommand's help. */
export class UsageError extends Error {}

type Option = NonNullable<ParseArgsConfig['options']>[string] & {
  help: string;
  /** What the help shows for the option's value, such as `FILE`. */
  placeholder?: string;
};
type Options = Record<string, Option>;

export type Values<O extends Options> = ReturnType<
  typeof parseArgs<{ options: O; allowPositionals: true }>
>['values'];

interface CommandDefinition<O extends Options> {
  /** One word or several, as in `dead-letters list`. */
  name: string;
  summary: string;
  /**
   * The operands, such as `CONTRACT`, `[FILE]` or `ID...`. They appear in the help, and decide how
   * many arguments are allowed.
   */
  operands: string[];
  /** `--json` and `--help` are added to these. */
  options: O;
  /** Further lines of the help: explanations and examples. */
  details?: string[];
  /** Whatever it throws is printed as one line, with exit code 2. */
  run(call: { operands: string[]; options: Values<O>; output: Output }): Promise<ExitCode>;
}

export interface Subcommand {
  name: string;
  summary: string;
  /** Takes the arguments that follow the subcommand's name. */
  run(args: string[]): Promise<ExitCode>;
}

const SHARED_OPTIONS = {
  json: { type: 'boolean', help: 'Print JSON, one object a line' },
  help: { type: 'boolean', short: 'h', help: 'Print this help' },
} satisfies Options;

export function defineCommand<const O extends Options>(
  definition: CommandDefinition<O>,
): Subcommand {
  const options = { ...definition.options, ...SHARED_OPTIONS };
  return {
    name: definition.name,
    summary: definition.summary,
    async run(args) {
      const { values, positionals, tokens } = parse(args, options);
      if (values.help) {
        await createOutput(false).text(helpText({ ...definition, options }));
        return EXIT.fine;
      }
      refuseRepeats(tokens, options);
      countOperands(positionals, definition.operands);
      const output = createOutput(values.json === true || values.format === 'json');
      return definition.run({ operands: positionals, options: values as Values<O>, output });
    },
  };
}

function parse(args: string[], options: Options) {
  try {
    return parseArgs({ args, options, allowPositionals: true, tokens: true });
  } catch (error) {
    throw new UsageError((error as Error).message.split(/\.\s/)[0]);
  }
}

/** `parseArgs` keeps the last value alone, so `--subject a --subject b` would pass over `a`. */
function refuseRepeats(tokens: ReturnType<typeof parse>['tokens'], options: Options): void {
  const given = new Map<string, string | undefined>();
  for (const token of tokens) {
    if (token.kind !== 'option' || options[token.name].multiple) continue;
    if ((given.get(token.name) ?? token.value) !== token.value) {
      throw new UsageError(`--${token.name} is given twice, and takes one value`);
    }
    given.set(token.name, token.value);
  }
}

function countOperands(given: string[], declared: string[]): void {
  const missing = declared.filter((name) => !name.startsWith('['))[given.length];
  if (missing !== undefined) throw new UsageError(`${missing.replace('...', '')} is missing`);
  if (given.length > declared.length && !declared.some((name) => name.includes('...'))) {
    throw new UsageError(`Unexpected argument '${given[declared.length]}'`);
  }
}

function helpText(command: Omit<CommandDefinition<Options>, 'run'>): string[] {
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
