// Runs the test that the manual prints.
import { readFileSync } from 'node:fs';
import { transformSync } from 'esbuild';

const page = readFileSync(new URL('../../docs/guides/testing.md', import.meta.url), 'utf8');
const { code } = transformSync(/```ts(.*?)```/s.exec(page)[1], { loader: 'ts' });
// A data: URL has no folder from which to find packages.
const resolved = code.replace(/from "(.*)"/g, (_, name) => `from "${import.meta.resolve(name)}"`);
await import(`data:text/javascript,${encodeURIComponent(resolved)}`);
