export declare const redrive: import("../command.js").Command;
