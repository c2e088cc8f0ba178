export declare const resolve: import("../command.js").Command;
