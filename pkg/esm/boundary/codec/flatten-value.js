export { boundary_codec_flatten_value$FlatValue as FlatValue } from './../bundle.js';
