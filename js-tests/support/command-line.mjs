import { spawnSync } from 'node:child_process';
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

  write(files);
  return { cwd, write, run };
}
