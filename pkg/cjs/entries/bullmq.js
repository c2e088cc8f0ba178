"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.bullmqWorker = exports.bullmqTransport = exports.bullmqProcessor = void 0;
var processor_js_1 = require("../adapters/brokers/bullmq/processor.js");
Object.defineProperty(exports, "bullmqProcessor", { enumerable: true, get: function () { return processor_js_1.bullmqProcessor; } });
var transport_js_1 = require("../adapters/brokers/bullmq/transport.js");
Object.defineProperty(exports, "bullmqTransport", { enumerable: true, get: function () { return transport_js_1.bullmqTransport; } });
var worker_js_1 = require("../adapters/brokers/bullmq/worker.js");
Object.defineProperty(exports, "bullmqWorker", { enumerable: true, get: function () { return worker_js_1.bullmqWorker; } });
