"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.postgresStore = exports.StoreError = void 0;
var errors_js_1 = require("../consumer/errors.js");
Object.defineProperty(exports, "StoreError", { enumerable: true, get: function () { return errors_js_1.StoreError; } });
var store_js_1 = require("./store.js");
Object.defineProperty(exports, "postgresStore", { enumerable: true, get: function () { return store_js_1.postgresStore; } });
