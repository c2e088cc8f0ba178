export { fileError } from '../files/file-errors.js';
