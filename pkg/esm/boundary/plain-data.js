export { boundary_plain_data$whyNotData as whyNotData } from './bundle.js';
export { boundary_plain_data$tagOf as tagOf } from './bundle.js';
