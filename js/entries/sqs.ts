export {
  type SqsBatchResponse,
  type SqsLambdaEvent,
  type SqsLambdaOptions,
  sqsLambdaHandler,
} from '../adapters/brokers/sqs/lambda.js';
export { type SqsTransportOptions, sqsTransport } from '../adapters/brokers/sqs/transport.js';
export { type SqsWorkerOptions, sqsWorker } from '../adapters/brokers/sqs/worker.js';
export type { RateLimit, StopOptions, Worker } from '../transport/worker.js';
