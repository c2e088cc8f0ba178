"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.warnOfQueueSettings = warnOfQueueSettings;
const worker_js_1 = require("../worker/worker.js");
/** Warns where SQS would give a job up before `retry` does. Rejects if there is no such queue. */
async function warnOfQueueSettings(queue, retry) {
    const attributes = await queue.attributes();
    if (!attributes) {
        return (0, worker_js_1.warnOfSetting)(`The redrive policy and retention of "${queue.name}" were not checked: ` +
            'this role lacks sqs:GetQueueAttributes.');
    }
    // An attempt that kills its worker costs a second receive, which finds the lease still held.
    const needed = 2 * retry.maxAttempts + 1;
    const { maxReceiveCount = 10 } = JSON.parse(attributes.RedrivePolicy || '{}');
    if (attributes.RedrivePolicy && Number(maxReceiveCount) < needed) {
        (0, worker_js_1.warnOfSetting)(`"${queue.name}" has a maxReceiveCount of ${maxReceiveCount}, and SQS counts deferrals too, so ` +
            `it can remove a job before its ${retry.maxAttempts} attempts are spent. Set at least ${needed}.`);
    }
    const retentionMs = Number(attributes.MessageRetentionPeriod) * 1000;
    if (retentionMs <= retry.maxAgeMs) {
        (0, worker_js_1.warnOfSetting)(`"${queue.name}" deletes messages after ${retentionMs} ms, and a job may be retried for ` +
            `${retry.maxAgeMs} ms. Raise its MessageRetentionPeriod, or lower retry.maxAgeMs.`);
    }
}
