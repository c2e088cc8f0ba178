import { StoreError } from '../../../errors.js';
export declare const isRefusedLogin: ({ code }: StoreError) => boolean;
/** It has no `cause`: ioredis attaches the command to its errors, with the payload or the password. */
export declare function toStoreError(error: unknown): StoreError;
