"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.serveConsole = exports.createConsole = void 0;
var console_js_1 = require("./console.js");
Object.defineProperty(exports, "createConsole", { enumerable: true, get: function () { return console_js_1.createConsole; } });
var serve_js_1 = require("./serve.js");
Object.defineProperty(exports, "serveConsole", { enumerable: true, get: function () { return serve_js_1.serveConsole; } });
