export declare const webConsole: import("./command.js").Command;
