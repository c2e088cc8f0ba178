"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.checkCompatibility = void 0;
var compat_js_1 = require("../boundary/compat.js");
Object.defineProperty(exports, "checkCompatibility", { enumerable: true, get: function () { return compat_js_1.checkCompatibility; } });
