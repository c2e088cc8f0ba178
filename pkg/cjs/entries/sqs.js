"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.sqsWorker = exports.sqsTransport = exports.sqsLambdaHandler = void 0;
var lambda_js_1 = require("../adapters/brokers/sqs/lambda.js");
Object.defineProperty(exports, "sqsLambdaHandler", { enumerable: true, get: function () { return lambda_js_1.sqsLambdaHandler; } });
var transport_js_1 = require("../adapters/brokers/sqs/transport.js");
Object.defineProperty(exports, "sqsTransport", { enumerable: true, get: function () { return transport_js_1.sqsTransport; } });
var worker_js_1 = require("../adapters/brokers/sqs/worker.js");
Object.defineProperty(exports, "sqsWorker", { enumerable: true, get: function () { return worker_js_1.sqsWorker; } });
