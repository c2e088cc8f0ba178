export { boundary_codec_build_value$Constructors as Constructors } from './../bundle.js';
export { boundary_codec_build_value$buildValue as buildValue } from './../bundle.js';
