export declare const correct: import("../command.js").Command;
