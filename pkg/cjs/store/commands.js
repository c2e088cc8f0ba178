"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.MAX_KEPT_BYTES = void 0;
/** How much of a dead letter's body is stored. */
exports.MAX_KEPT_BYTES = 16 * 1024 * 1024;
