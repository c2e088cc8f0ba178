// Python and Go, installed as a user installs them, give the answers that Node gives.
//
// A relay reads lines of `{ file, bodies, values }`. For each it writes a list: what comes of decoding
// and then encoding each body, and of encoding each value. That is canonical JSON, or a refusal.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { decodeForConsume, defineContract, encodeToString } from 'queue-contract';
import { goEnvironment, python, wheelPath } from '../../scripts/bindings.mjs';
import { condaEnvironment } from '../../scripts/conda.mjs';
import { root } from '../../scripts/shell.mjs';
import { damaged, layout, spelled, verbatim } from '../fuzz/json.mjs';
import { randomFor } from '../fuzz/random.mjs';
import { schemaWithRefs, valueFor } from '../fuzz/schemas.mjs';

const SEED = Number(process.env.SEED ?? 1);
const CONTRACTS = Number(process.env.CONTRACTS ?? 300);
/** More than a shape takes to be learned. */
const MESSAGES = 40;
const GO_HOST = 'queue-contract.example';

const outside = mkdtempSync(join(tmpdir(), 'queue-contract-hosts-'));
after(() => rmSync(outside, { recursive: true }));
process.removeAllListeners('warning');

const run = (program, args, options) =>
  execFileSync(program, args, { cwd: outside, encoding: 'utf8', maxBuffer: 2 ** 30, ...options });

/** The first block of code in a binding's README, and the file that it loads. */
function exampleOf(language) {
  const [, code] = /```\w+\n(.*?)```/s.exec(
    readFileSync(join(root, 'bindings', language, 'README.md')),
  );
  const due = { 'x-queue-contract-type': 'date' };
  const schema = { properties: { due, cents: { type: 'integer', minimum: 1 } } };
  writeFileSync(join(outside, 'invoice.json'), JSON.stringify({ name: 'invoice', schema }));
  return code;
}

function outcome(call) {
  try {
    return call();
  } catch (error) {
    const issues = error.issues.map(({ path, keyword }) => Buffer.from(`${path} ${keyword}`));
    return [error.code, ...issues.sort(Buffer.compare)].join(' ');
  }
}

function caseOf(number) {
  const random = randomFor(SEED, number);
  const given = number % 2 === 0 ? { schema: {} } : schemaWithRefs(random);
  const make = number % 2 === 0 ? layout(random, verbatim) : () => valueFor(random, given);
  let contract;
  try {
    contract = defineContract({
      name: 'case',
      ...given,
      maxBytes: random.pick([500, 262_144]),
      bigIntegers: random.chance(0.3),
    });
  } catch {
    return [];
  }
  const whole = random.list(MESSAGES, MESSAGES, () => Buffer.from(spelled(random, make())));
  const bodies = whole.map((body) => (random.chance(0.3) ? damaged(random, body) : body));
  // In sorted order, since Go's maps keep none, and only what every language's own parser keeps whole.
  const anyJson = defineContract({ name: 'any', schema: {}, maxBytes: 2 ** 24 });
  const values = whole
    .map((body) => outcome(() => encodeToString(decodeForConsume(body, anyJson), anyJson)))
    .filter((text) => !/^[A-Z]/.test(text));
  const expected = [
    ...bodies.map((it) => outcome(() => encodeToString(decodeForConsume(it, contract), contract))),
    ...values.map((text) => outcome(() => encodeToString(JSON.parse(text), contract))),
  ];
  const file = JSON.stringify(contract);
  return { file, bodies: bodies.map((body) => body.toString('base64')), values, expected };
}

const cases = Array.from({ length: CONTRACTS }, (_, number) => caseOf(number)).flat();

function assertAgrees(program, args) {
  const input = cases.map(({ expected, ...given }) => JSON.stringify(given)).join('\n');
  const answers = run(program, args, { input }).trim().split('\n').map(JSON.parse);
  assert.equal(answers.length, cases.length);
  for (const [at, { file, expected }] of cases.entries()) {
    const first = expected.findIndex((one, message) => one !== answers[at][message]);
    assert.equal(answers[at][first], expected[first], `message ${first} under ${file}`);
  }
}

test('the cases are of many kinds', () => {
  const kinds = cases.flatMap(({ expected }) => expected.map((it) => /^[A-Z_8]*/.exec(it)[0]));
  for (const kind of [
    '',
    'MALFORMED_JSON',
    'SCHEMA_VIOLATION',
    'MESSAGE_TOO_LARGE',
    'INVALID_UTF8',
  ]) {
    assert.ok(kinds.filter((it) => it === kind).length > 100, kind);
  }
});

test("the wheel runs its README's example on the oldest Python, and agrees with Node", () => {
  python();
  const oldest = condaEnvironment('python-3.10', ['python=3.10']);
  run(oldest ? join(oldest, 'python') : 'python3', ['-m', 'venv', 'venv']);
  const interpreter = join(outside, 'venv/bin/python');
  run(interpreter, ['-m', 'pip', 'install', '--quiet', '--no-index', wheelPath()]);
  const printed = run(interpreter, ['-c', exampleOf('python')]);
  assert.equal(printed, '1999\nSCHEMA_VIOLATION invoice: /cents must be at least 1\n');
  assertAgrees(interpreter, [join(root, 'js-tests/bindings/relay.py')]);
});

test("the Go module, from a git URL, runs its README's example and agrees with Node", () => {
  const repository = join(outside, 'queue-contract');
  cpSync(join(root, 'bindings/go'), join(repository, 'bindings/go'), { recursive: true });
  const author = ['-c', 'user.name=test', '-c', `user.email=test@${GO_HOST}`];
  for (const args of [
    ['init', '--initial-branch=main'],
    ['add', '.'],
    [...author, 'commit', '-m', 'The module'],
  ]) {
    run('git', args, { cwd: repository, stdio: 'ignore' });
  }
  const env = {
    ...goEnvironment(),
    GOPRIVATE: GO_HOST,
    GOMODCACHE: join(outside, 'modules'),
    GOFLAGS: '-modcacherw',
    // With only these, every address that Go tries for the module is rewritten to the folder.
    GIT_ALLOW_PROTOCOL: 'https:file',
    GIT_CONFIG_COUNT: 1,
    GIT_CONFIG_KEY_0: `url.file://${outside}/.insteadOf`,
    GIT_CONFIG_VALUE_0: `https://${GO_HOST}/`,
  };
  const cwd = join(outside, 'service');
  cpSync(join(root, 'js-tests/bindings/relay'), join(cwd, 'relay'), { recursive: true });
  writeFileSync(join(cwd, 'main.go'), exampleOf('go'));
  // Unlike `go get`, this asks for no shorter path of the module, which would need a real host.
  const require = `mod edit -require=${GO_HOST}/queue-contract.git/bindings/go@main`;
  for (const args of [
    'mod init service',
    require,
    'mod tidy',
    'vet ./...',
    'build -o bin/ ./...',
  ]) {
    run('go', args.split(' '), { cwd, env, stdio: 'pipe' });
  }
  const printed = run(join(cwd, 'bin/service'), []);
  assert.equal(printed, '1999\nSCHEMA_VIOLATION invoice: /cents must be at least 1\n');
  assertAgrees(join(cwd, 'bin/relay'), []);
});
