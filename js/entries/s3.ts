export { type S3OffloadOptions, s3Offload } from '../adapters/offloads/s3/offload.js';
export type { Offload } from '../store/offloads.js';
