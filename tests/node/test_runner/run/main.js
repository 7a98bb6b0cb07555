const { run } = require("node:test");

(async () => {
  for (const testNamePatterns of [undefined, "callback"]) {
    for await (const { type, data } of run({ files: ["fixtures/sample.js"], testNamePatterns })) {
      const { failureType, message } = data.details?.error ?? {};
      if (type === "test:pass" || type === "test:fail")
        console.log(type, data.nesting, data.testNumber, data.name, data.line, failureType, message);
      else if (type === "test:diagnostic" && !data.message.startsWith("duration")) console.log(data.message);
    }
  }
})();
