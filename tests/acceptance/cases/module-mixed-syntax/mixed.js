#!/usr/bin/env node
import assert from 'node:assert';
const twice = (n) => (assert.ok(n), n * 2);
module.exports = { twice };
