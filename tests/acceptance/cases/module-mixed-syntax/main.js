import path from 'node:path';
import { twice } from './mixed.js';
import { kind } from './careful.js';
console.log(path.basename(__filename), twice(2), require('./mixed.js').twice === twice);
console.log(kind, new Error().stack.match(/main\.js:\d+:\d+/)[0]);
