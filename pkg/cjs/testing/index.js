"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.memoryWorker = exports.memoryTransport = void 0;
var memory_transport_js_1 = require("./memory-transport.js");
Object.defineProperty(exports, "memoryTransport", { enumerable: true, get: function () { return memory_transport_js_1.memoryTransport; } });
var memory_worker_js_1 = require("./memory-worker.js");
Object.defineProperty(exports, "memoryWorker", { enumerable: true, get: function () { return memory_worker_js_1.memoryWorker; } });
