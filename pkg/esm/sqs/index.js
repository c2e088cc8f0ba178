export { sqsLambdaHandler, } from './lambda.js';
export { sqsTransport } from './transport.js';
export { sqsWorker } from './worker.js';
