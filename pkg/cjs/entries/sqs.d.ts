export { type SqsBatchResponse, type SqsLambdaEvent, type SqsLambdaOptions, sqsLambdaHandler, } from '../adapters/sqs/lambda.js';
export { type SqsTransportOptions, sqsTransport } from '../adapters/sqs/transport.js';
export { type SqsWorkerOptions, sqsWorker } from '../adapters/sqs/worker.js';
export type { RateLimit, Worker } from '../transport/worker.js';
