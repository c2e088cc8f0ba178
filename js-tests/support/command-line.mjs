import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('../..', import.meta.url));
export const bin = join(root, 'pkg/esm/cli/main.js');

/** A user's project in a temporary folder, with this package and zod installed. */
export function project(t, files = {}) {
  const cwd = mkdtempSync(join(tmpdir(), 'queue-contract-cli-'));
  t.after(() => rmSync(cwd, { recursive: true }));
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(root, join(cwd, 'node_modules/queue-contract'), 'junction');
  symlinkSync(join(root, 'node_modules/zod'), join(cwd, 'node_modules/zod'), 'junction');

  function write(changed) {
    for (const [name, content] of Object.entries(changed)) {
      const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
      mkdirSync(dirname(join(cwd, name)), { recursive: true });
      writeFileSync(join(cwd, name), isRaw ? content : JSON.stringify(content));
    }
  }

  function run(line, input = '') {
    const args = [bin, ...line.split(' ').filter(Boolean)];
    const result = spawnSync(process.execPath, args, { cwd, input, encoding: 'utf8' });
    const json = () => result.stdout.trimEnd().split('\n').map(JSON.parse);
    return { status: result.status, stdout: result.stdout, stderr: result.stderr, json };
  }

  /** What it writes to standard error, if that is a terminal. */
  function onTerminal(line) {
    const pretend = ['--import', 'data:text/javascript,process.stderr.isTTY = true'];
    const args = [...pretend, bin, ...line.split(' ')];
    return spawnSync(process.execPath, args, { cwd, encoding: 'utf8' }).stderr;
  }

  write(files);
  return { cwd, write, run, onTerminal };
}

/** The same, with its files committed. */
export function repository(t, files) {
  const folder = project(t, { '.gitignore': 'node_modules\n', ...files });
  const settings = ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false'];
  const git = (...args) =>
    execFileSync('git', [...settings.flatMap((setting) => ['-c', setting]), ...args], {
      cwd: folder.cwd,
      encoding: 'utf8',
    });
  git('init', '--quiet');
  git('add', '.');
  git('commit', '--quiet', '--message', 'Deployed');
  return { ...folder, git };
}
