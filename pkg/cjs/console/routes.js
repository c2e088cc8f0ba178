"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.ROUTES = void 0;
// Every page and form, and the rights that it needs beyond `read`.
const correct_js_1 = require("./actions/correct.js");
const discard_js_1 = require("./actions/discard.js");
const erase_js_1 = require("./actions/erase.js");
const progress_js_1 = require("./actions/progress.js");
const redrive_js_1 = require("./actions/redrive.js");
const resolve_js_1 = require("./actions/resolve.js");
const dead_letter_js_1 = require("./pages/dead-letter.js");
const dead_letters_js_1 = require("./pages/dead-letters.js");
const find_jobs_js_1 = require("./pages/find-jobs.js");
const job_js_1 = require("./pages/job.js");
const overview_js_1 = require("./pages/overview.js");
exports.ROUTES = [
    ['GET', 'overview', [], overview_js_1.overview],
    ['GET', 'health', [], overview_js_1.healthOfAllJobs],
    ['GET', 'dead-letters', [], dead_letters_js_1.deadLetters],
    ['GET', 'dead-letter', [], dead_letter_js_1.deadLetter],
    ['GET', 'body', ['readBodies'], dead_letter_js_1.withBody],
    ['GET', 'download', ['readBodies'], dead_letter_js_1.download],
    ['GET', 'jobs', [], find_jobs_js_1.findJobs],
    ['GET', 'job', [], job_js_1.job],
    ['GET', 'redrive', ['act'], redrive_js_1.confirmRedrive],
    ['POST', 'redrive', ['act'], redrive_js_1.redrive],
    ['GET', 'resolve', ['act'], resolve_js_1.confirmResolve],
    ['POST', 'resolve', ['act'], resolve_js_1.resolve],
    ['GET', 'discard', ['act'], discard_js_1.confirmDiscard],
    ['POST', 'discard', ['act'], discard_js_1.discard],
    ['GET', 'erase', ['act'], erase_js_1.confirmErase],
    ['POST', 'erase', ['act'], erase_js_1.erase],
    ['GET', 'edit', ['act', 'readBodies'], correct_js_1.editBody],
    ['POST', 'edit', ['act', 'readBodies'], correct_js_1.checkCorrection],
    ['POST', 'correct', ['act', 'readBodies'], correct_js_1.correct],
    ['GET', 'progress', [], progress_js_1.progress],
    ['POST', 'stop', ['act'], progress_js_1.stop],
];
