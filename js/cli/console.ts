import type { ConsoleConsumer } from '../console/options.js';
import { userName } from '../user-name.js';
import { defineCommand, EXIT, UsageError, type Values } from './command.js';
import { CONTRACT_OPTIONS, loadReader } from './load-contract.js';
import { envelopeOf, integer } from './store/arguments.js';
import { loadConsumer, loadTransport } from './store/load-module.js';
import { STORE_OPTIONS, withStore } from './store/open-store.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

const forEachConsumer = (value: string, help: string) =>
  ({ type: 'string', multiple: true, placeholder: `NAME=${value}`, help }) as const;

const CONSUMER_OPTIONS = {
  to: forEachConsumer('MODULE', "A module that exports that consumer's transport, to redrive"),
  contract: forEachConsumer('CONTRACT', "That consumer's contract or catalog, to correct a body"),
  envelope: forEachConsumer('ENVELOPE', 'What its messages are in: a name such as sns, or JSON'),
  for: forEachConsumer(
    'MODULE',
    'In place of those two: a module that exports the consumer or router',
  ),
  ...CONTRACT_OPTIONS,
} as const;

export const webConsole = defineCommand({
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
    const { serveConsole } = await import('../console/serve.js');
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

async function loadConsumers(options: Values<typeof CONSUMER_OPTIONS>) {
  const consumers = new Map<string, ConsoleConsumer>();
  const loaders = {
    to: async (operand: string) => ({ transport: await loadTransport(operand) }),
    contract: (operand: string) => loadReader(operand, options),
    envelope: (operand: string) => ({ envelope: envelopeOf(operand) }),
    for: async (operand: string) => ({ consumer: await loadConsumer(operand) }),
  };
  for (const flag of Object.keys(loaders) as (keyof typeof loaders)[]) {
    const named = new Set<string>();
    for (const pair of options[flag] ?? []) {
      const [, name, operand] = /^(.+?)=(.+)$/s.exec(pair) ?? [];
      if (!name) throw new UsageError(`--${flag} takes a consumer's name first: NAME=${pair}`);
      if (named.has(name)) throw new UsageError(`--${flag} names ${name} twice`);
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
async function interruption(): Promise<void> {
  let onSignal = () => {};
  const signalled = new Promise<void>((resolve) => {
    onSignal = resolve;
  });
  for (const signal of SIGNALS) process.on(signal, onSignal);
  await signalled;
  // Under npm, one Ctrl+C arrives twice. So only a signal over a second later kills the process.
  setTimeout(() => {
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }, 1000).unref();
}
