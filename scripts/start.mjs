// `npm start`: the boundary, which needs nothing installed, and then the weekly digest.
import { installOnly } from './dependencies.mjs';

const ALWAYS = ['@electric-sql/pglite', 'nodemailer', 'smtp-server'];
const BY_FLAG = {
  '--console': ['hono', '@hono/node-server'],
  '--redis': ['pg', 'bullmq', 'ioredis'],
};

await import('../examples/boundary.mjs');
const flags = process.argv.slice(2).map((argument) => argument.split('=')[0]);
installOnly([...ALWAYS, ...flags.flatMap((flag) => BY_FLAG[flag] ?? [])]);
await import('../examples/weekly-digest/demo/run.mjs');
