import type { IoRedis, NodeRedis } from '../../adapters/stores/redis/clients.js';
/** The URL may name any node of a cluster. */
export declare function openRedis(url: string, timeoutMs: number): Promise<{
    client: (IoRedis | NodeRedis) & {
        on(event: string | symbol, listener: (error: unknown) => void): unknown;
        connect(): Promise<unknown>;
        info(section: string): Promise<unknown>;
    };
    close(): void;
    keyPrefix: string;
}>;
