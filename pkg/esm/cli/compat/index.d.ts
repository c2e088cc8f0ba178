export declare const compat: import("../command.js").Command;
