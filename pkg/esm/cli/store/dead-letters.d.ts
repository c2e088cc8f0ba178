export declare const summary: import("../command.js").Command;
export declare const list: import("../command.js").Command;
export declare const show: import("../command.js").Command;
export declare const discard: import("../command.js").Command;
