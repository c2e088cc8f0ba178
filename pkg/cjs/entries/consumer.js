'use strict';

var consumer = require('../shared/consumer.js');
var basics = require('../shared/basics.js');



exports.createConsumer = consumer.createConsumer;
exports.createRouter = consumer.createRouter;
exports.RateLimitedError = basics.RateLimitedError;
exports.RetryableError = basics.RetryableError;
exports.SnoozeError = basics.SnoozeError;
exports.TerminalError = basics.TerminalError;
