// node main.js before|after|recorded publish|work
import { jobsOf, NIGHTLY_JOBS } from './sample-jobs.js';

const [version, role] = process.argv.slice(2);
if (!['before', 'after', 'recorded'].includes(version) || !['publish', 'work'].includes(role)) {
  throw new Error('Usage: node main.js before|after|recorded publish|work');
}
const { add, addAll, queue, work }: typeof import('./before/queue.js') = await import(
  `./${version}/queue.js`
);

if (role === 'work') work();
else {
  for (const job of NIGHTLY_JOBS) await add(job);
  await addAll(['north', 'south', 'west'].flatMap(jobsOf));
  await queue.close();
}
