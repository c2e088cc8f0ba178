export { boundary_codec_generated_code$LONGEST_SPELLED as LONGEST_SPELLED } from './../bundle.js';
export { boundary_codec_generated_code$constructorFor as constructorFor } from './../bundle.js';
export { boundary_codec_generated_code$addProperty as addProperty } from './../bundle.js';
export { boundary_codec_generated_code$spellerFor as spellerFor } from './../bundle.js';
