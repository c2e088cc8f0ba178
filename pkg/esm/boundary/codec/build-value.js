export { boundary_codec_build_value$ValueBuilder as ValueBuilder } from './../bundle.js';
