export const kind = typeof require === 'function' ? require('node:os').EOL : 'an ES module, as in Node';
