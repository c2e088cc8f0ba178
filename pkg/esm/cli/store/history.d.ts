export declare const history: import("../command.js").Command;
