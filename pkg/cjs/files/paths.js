"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.isWithin = isWithin;
exports.displayName = displayName;
// How one path stands to another, and to the working directory.
const node_path_1 = require("node:path");
function isWithin(folder, path) {
    const way = (0, node_path_1.relative)(folder, path);
    return !(0, node_path_1.isAbsolute)(way) && way.split(node_path_1.sep)[0] !== '..';
}
function displayName(path) {
    return isWithin('.', path) ? (0, node_path_1.relative)('.', path).replaceAll(node_path_1.sep, '/') : path;
}
