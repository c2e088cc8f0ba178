'use strict';

var redis = require('../shared/redis.js');
var basics = require('../shared/basics.js');
var store = require('../shared/store.js');



exports.redisStore = redis.redisStore;
exports.StoreError = basics.StoreError;
exports.CorrectionError = store.CorrectionError;
