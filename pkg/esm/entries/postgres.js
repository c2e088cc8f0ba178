export { fromDrizzle, fromKnex, fromKysely, fromPostgresJs, fromPrisma, fromTypeorm, } from '../adapters/postgres/orms.js';
export { postgresStore } from '../adapters/postgres/store.js';
export { StoreError } from '../errors.js';
export { CorrectionError } from '../store/correction.js';
