export declare const check: import("./command.js").Command;
