import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { probe, root } from '../../scripts/shell.mjs';
import { emptyProject, linkDependencies } from '../support/tarball.mjs';

const COMMIT = '080bd0b';

const isInHistory = probe('git', ['cat-file', '-t', COMMIT]) === 'commit';
if (!isInHistory && process.env.CI) throw new Error(`CI needs the git history back to ${COMMIT}.`);

/** For node:test's `skip` option. */
export const skipWithoutRelease = !isInHistory && `${COMMIT} is missing: git fetch --unshallow`;

/** Installs 0.1.0 from the git history until this process ends, and returns its exports. */
export function installRelease() {
  const project = emptyProject();
  process.on('exit', () => rmSync(project, { recursive: true }));
  const home = join(project, 'node_modules/queue-contract');
  mkdirSync(home, { recursive: true });
  const archive = join(project, 'release.tar');
  execFileSync('git', ['archive', '--output', archive, COMMIT, 'pkg', 'package.json'], {
    cwd: root,
  });
  execFileSync('tar', ['-xf', archive, '-C', home]);
  linkDependencies(project, ['@aws-sdk', '@opentelemetry', 'amqplib', 'bullmq', 'pg']);
  const entryPoints = join(project, 'entry-points.mjs');
  copyFileSync(new URL('entry-points.mjs', import.meta.url), entryPoints);
  return import(pathToFileURL(entryPoints));
}
