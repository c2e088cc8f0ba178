export { fromDrizzle, fromKnex, fromKysely, fromPostgresJs, fromPrisma, fromTypeorm, } from '../adapters/stores/postgres/orms.js';
export { postgresStore } from '../adapters/stores/postgres/store.js';
export { StoreError } from '../errors.js';
export { CorrectionError } from '../store/correction.js';
