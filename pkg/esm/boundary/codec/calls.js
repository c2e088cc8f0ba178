export { boundary_codec_calls$encodeForPublish as encodeForPublish } from './../bundle.js';
export { boundary_codec_calls$decodeForConsume as decodeForConsume } from './../bundle.js';
export { boundary_codec_calls$checkValue as checkValue } from './../bundle.js';
export { boundary_codec_calls$tryEncodeForPublish as tryEncodeForPublish } from './../bundle.js';
export { boundary_codec_calls$tryDecodeForConsume as tryDecodeForConsume } from './../bundle.js';
