export { sqsLambdaHandler, } from '../adapters/brokers/sqs/lambda.js';
export { sqsTransport } from '../adapters/brokers/sqs/transport.js';
export { sqsWorker } from '../adapters/brokers/sqs/worker.js';
