export declare const infer: import("../command.js").Command;
