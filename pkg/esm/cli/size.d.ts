export declare const size: import("./command.js").Command;
