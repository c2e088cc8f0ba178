"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.loadContract = void 0;
var load_contract_js_1 = require("../files/load-contract.js");
Object.defineProperty(exports, "loadContract", { enumerable: true, get: function () { return load_contract_js_1.loadContract; } });
