export { boundary_codec_read_rejection$readRejection as readRejection } from './../bundle.js';
