"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.rabbitmqWorker = exports.rabbitmqTransport = void 0;
var transport_js_1 = require("../adapters/brokers/rabbitmq/transport.js");
Object.defineProperty(exports, "rabbitmqTransport", { enumerable: true, get: function () { return transport_js_1.rabbitmqTransport; } });
var worker_js_1 = require("../adapters/brokers/rabbitmq/worker.js");
Object.defineProperty(exports, "rabbitmqWorker", { enumerable: true, get: function () { return worker_js_1.rabbitmqWorker; } });
