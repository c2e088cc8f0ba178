export declare const status: import("../command.js").Command;
