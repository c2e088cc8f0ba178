// Compares paths, and shortens them for display.
import { isAbsolute, relative, sep } from 'node:path';

export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return !isAbsolute(way) && way.split(sep)[0] !== '..';
}

export function displayName(path: string): string {
  return isWithin('.', path) ? relative('.', path).replaceAll(sep, '/') : path;
}
