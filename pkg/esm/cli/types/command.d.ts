export declare const types: import("../command.js").Command;
