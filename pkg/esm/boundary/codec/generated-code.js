export { boundary_codec_generated_code$LONGEST_SPELLED as LONGEST_SPELLED } from './../bundle.js';
export { boundary_codec_generated_code$generate as generate } from './../bundle.js';
export { boundary_codec_generated_code$spellers as spellers } from './../bundle.js';
