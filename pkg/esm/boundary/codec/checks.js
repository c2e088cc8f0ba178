export { boundary_codec_checks$consumeBody as consumeBody } from './../bundle.js';
export { boundary_codec_checks$consumeValue as consumeValue } from './../bundle.js';
export { boundary_codec_checks$publishValue as publishValue } from './../bundle.js';
export { boundary_codec_checks$takeStrays as takeStrays } from './../bundle.js';
