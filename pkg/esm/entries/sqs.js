export { sqsLambdaHandler, } from '../adapters/sqs/lambda.js';
export { sqsTransport } from '../adapters/sqs/transport.js';
export { sqsWorker } from '../adapters/sqs/worker.js';
