"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.bullmqWorker = exports.bullmqTransport = void 0;
var transport_js_1 = require("./transport.js");
Object.defineProperty(exports, "bullmqTransport", { enumerable: true, get: function () { return transport_js_1.bullmqTransport; } });
var worker_js_1 = require("./worker.js");
Object.defineProperty(exports, "bullmqWorker", { enumerable: true, get: function () { return worker_js_1.bullmqWorker; } });
