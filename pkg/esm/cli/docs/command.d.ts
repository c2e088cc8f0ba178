export declare const docs: import("../command.js").Command;
