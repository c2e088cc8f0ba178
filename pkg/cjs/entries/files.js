'use strict';

var files = require('../shared/files.js');



exports.loadCatalog = files.loadCatalog;
exports.loadContract = files.loadContract;
