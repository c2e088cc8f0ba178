import { type Driver } from './driver.js';
import { type PoolSettings } from './loan.js';
import { type PgPool } from './pool.js';
export declare function poolDriver(pool: PgPool, settings: PoolSettings): Driver;
