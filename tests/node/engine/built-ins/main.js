for (const name of ['arrays', 'keys', 'strings', 'json', 'regexp']) require(`./${name}.js`);
