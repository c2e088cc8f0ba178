export { boundary_codec_read_error$readError as readError } from './../bundle.js';
