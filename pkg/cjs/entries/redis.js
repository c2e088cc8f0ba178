"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.CorrectionError = exports.StoreError = exports.redisStore = void 0;
var store_js_1 = require("../adapters/stores/redis/store.js");
Object.defineProperty(exports, "redisStore", { enumerable: true, get: function () { return store_js_1.redisStore; } });
var errors_js_1 = require("../errors.js");
Object.defineProperty(exports, "StoreError", { enumerable: true, get: function () { return errors_js_1.StoreError; } });
var correction_js_1 = require("../store/correction.js");
Object.defineProperty(exports, "CorrectionError", { enumerable: true, get: function () { return correction_js_1.CorrectionError; } });
