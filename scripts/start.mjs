// `npm start`: the boundary, which needs nothing installed, and then the weekly digest.
import { installDependencies } from './dependencies.mjs';

await import('../examples/boundary.mjs');
installDependencies();
await import('../examples/weekly-digest/demo/run.mjs');
