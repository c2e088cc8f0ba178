"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.decide = decide;
const attempt_js_1 = require("./attempt.js");
const claim_js_1 = require("./claim.js");
const dead_letter_js_1 = require("./dead-letter.js");
const operator_js_1 = require("./operator.js");
const steps_js_1 = require("./steps.js");
function decide(known, command) {
    switch (command.type) {
        case 'claim':
            return (0, claim_js_1.claim)(known, command);
        case 'renew':
            return (0, attempt_js_1.renew)(known, command);
        case 'complete':
        case 'retry':
        case 'defer':
            return (0, attempt_js_1.settle)(known, command);
        case 'findCommit':
            return (0, attempt_js_1.findCommit)(known, command);
        case 'note':
            return (0, attempt_js_1.note)(known, command);
        case 'deadLetter':
            return (0, dead_letter_js_1.deadLetter)(known, command);
        case 'beginStep':
            return (0, steps_js_1.beginStep)(known, command);
        case 'finishStep':
        case 'cancelStep':
            return (0, steps_js_1.endStep)(known, command);
        case 'eraseJob':
            return (0, operator_js_1.eraseJob)(known, command);
        default:
            return (0, operator_js_1.actOnLetter)(known, command);
    }
}
