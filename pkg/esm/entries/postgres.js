export { fromDrizzle, fromKnex, fromKysely, fromPostgresJs, fromPrisma, fromTypeorm, postgresStore } from '../shared/postgres.js';
export { StoreError } from '../shared/basics.js';
export { CorrectionError } from '../shared/store.js';
