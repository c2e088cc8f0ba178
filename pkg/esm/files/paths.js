// How one path stands to another, and to the working directory.
import { isAbsolute, relative, sep } from 'node:path';
export function isWithin(folder, path) {
    const way = relative(folder, path);
    return !isAbsolute(way) && way.split(sep)[0] !== '..';
}
export function displayName(path) {
    return isWithin('.', path) ? relative('.', path).replaceAll(sep, '/') : path;
}
