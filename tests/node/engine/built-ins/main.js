for (const name of ["arrays", "keys", "strings", "json", "regexp", "bigint"]) require(`./${name}.js`);
