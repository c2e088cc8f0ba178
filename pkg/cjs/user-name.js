"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.userName = userName;
const node_os_1 = require("node:os");
/** Of whoever runs this process: the actor on record where nobody is named. */
function userName() {
    try {
        return (0, node_os_1.userInfo)().username;
    }
    catch {
        // A container's user often has no name.
        return `uid ${process.getuid?.()}`;
    }
}
