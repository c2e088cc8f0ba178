#!/usr/bin/env node
import { createRequire } from 'node:module';
import { check } from './check.js';
import { EXIT, type ExitCode, type Subcommand, UsageError } from './command.js';
import { compat } from './compat/index.js';
import { webConsole } from './console.js';
import { docs } from './docs/command.js';
import { exportContract } from './export.js';
import { infer } from './infer/command.js';
import { createOutput, eraseProgress, table } from './output.js';
import { schemas } from './schemas/command.js';
import { size } from './size.js';
import { storeCommands } from './store/index.js';
import { types } from './types/command.js';
import { printWarnings } from './warnings.js';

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

async function main(): Promise<ExitCode> {
  const command = commands.find(({ name }) => name.split(' ').every((word, i) => word === args[i]));
  try {
    return await (command ? command.run(args.slice(command.name.split(' ').length)) : overview());
  } catch (error) {
    const message = withoutPasswords(error instanceof Error ? error.message : String(error));
    const help = ['queue-contract', command?.name, '--help'].filter(Boolean).join(' ');
    for (const line of `error: ${message}`.split('\n')) output.warn(line);
    if (error instanceof UsageError) output.warn(`See '${help}'.`);
    await output.result({ error: message }, []);
    return EXIT.wrongCall;
  }
}

/** An error may quote a misplaced argument, and that may be a database's URL. */
function withoutPasswords(text: string): string {
  return text.replace(/(?<=\w:\/\/)[^\s/:]*:\S*(?=@)|(?<=\bpassword=)[^\s&']+/g, '***');
}

/** Answers a call that names no subcommand, or only a group of them. */
async function overview(): Promise<ExitCode> {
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
  if (args.length > 0) throw new UsageError(`Unknown command '${args[0]}'`);
  for (const line of helpText(commands)) output.warn(line);
  return EXIT.wrongCall;
}

function helpText(listed: Subcommand[]): string[] {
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
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') output.warn(`error: ${error.message}`);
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
