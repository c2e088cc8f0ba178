"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.Refusal = void 0;
const index_js_1 = require("../index.js");
const TITLES = {
    400: 'Bad Request',
    401: 'Unauthorized',
    413: 'Content Too Large',
    415: 'Unsupported Media Type',
    422: 'Unprocessable Content',
};
/** Why a request is turned away. The message is sent to whoever made the request. */
class Refusal extends Error {
    constructor(status, code, message, cause) {
        super(message, { cause });
        this.status = status;
        this.code = code;
    }
    /** As RFC 9457 has it. With no `type`, the title must be the status's own phrase. */
    toProblem(requestId) {
        const { status, code, message, cause } = this;
        const invalid = cause instanceof index_js_1.InvalidMessageError && cause.code === code ? cause : undefined;
        return JSON.stringify({
            type: 'about:blank',
            title: TITLES[status],
            status,
            detail: message,
            code,
            requestId,
            issues: invalid?.issues,
            hint: invalid?.hint,
        });
    }
}
exports.Refusal = Refusal;
