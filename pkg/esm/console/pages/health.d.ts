import type { ConsumerHealth } from '../../store/status.js';
import { type Content } from '../markup.js';
export declare function tiles(all: readonly ConsumerHealth[], consumer: string | undefined): Content;
export declare function healthBadge({ overdue, openDeadLetters, outbox }: ConsumerHealth): Content;
export declare function consumerTable(all: readonly ConsumerHealth[], within?: string): Content;
export declare function outboxes(all: readonly ConsumerHealth[]): Content;
export declare function overdueJobs(all: readonly ConsumerHealth[]): Content;
