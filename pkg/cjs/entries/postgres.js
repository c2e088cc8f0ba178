'use strict';

var postgres = require('../shared/postgres.js');
var basics = require('../shared/basics.js');
var store = require('../shared/store.js');



exports.fromDrizzle = postgres.fromDrizzle;
exports.fromKnex = postgres.fromKnex;
exports.fromKysely = postgres.fromKysely;
exports.fromPostgresJs = postgres.fromPostgresJs;
exports.fromPrisma = postgres.fromPrisma;
exports.fromTypeorm = postgres.fromTypeorm;
exports.postgresStore = postgres.postgresStore;
exports.StoreError = basics.StoreError;
exports.CorrectionError = store.CorrectionError;
