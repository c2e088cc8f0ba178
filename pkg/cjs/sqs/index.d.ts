export type { RateLimit, Worker } from '../worker/worker.js';
export { type SqsBatchResponse, type SqsLambdaEvent, type SqsLambdaOptions, sqsLambdaHandler, } from './lambda.js';
export { type SqsTransportOptions, sqsTransport } from './transport.js';
export { type SqsWorkerOptions, sqsWorker } from './worker.js';
