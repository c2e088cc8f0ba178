export declare const migrate: import("../command.js").Command;
export declare const erase: import("../command.js").Command;
export declare const prune: import("../command.js").Command;
