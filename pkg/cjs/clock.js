'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./boundary/bundle.js');
Object.defineProperty(exports, 'LONGEST_TIMER_MS', { enumerable: true, get: function () { return bundle.clock$LONGEST_TIMER_MS; } });
Object.defineProperty(exports, 'systemClock', { enumerable: true, get: function () { return bundle.clock$systemClock; } });
Object.defineProperty(exports, 'sleep', { enumerable: true, get: function () { return bundle.clock$sleep; } });
