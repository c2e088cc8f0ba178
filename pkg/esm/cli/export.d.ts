export declare const exportContract: import("./command.js").Command;
