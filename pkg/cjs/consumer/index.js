"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.TerminalError = exports.RetryableError = exports.RateLimitedError = exports.createConsumer = void 0;
var consumer_js_1 = require("./consumer.js");
Object.defineProperty(exports, "createConsumer", { enumerable: true, get: function () { return consumer_js_1.createConsumer; } });
var errors_js_1 = require("./errors.js");
Object.defineProperty(exports, "RateLimitedError", { enumerable: true, get: function () { return errors_js_1.RateLimitedError; } });
Object.defineProperty(exports, "RetryableError", { enumerable: true, get: function () { return errors_js_1.RetryableError; } });
Object.defineProperty(exports, "TerminalError", { enumerable: true, get: function () { return errors_js_1.TerminalError; } });
