export { boundary_codec_key_tree$KeyNode as KeyNode } from './../bundle.js';
export { boundary_codec_key_tree$KeyTree as KeyTree } from './../bundle.js';
