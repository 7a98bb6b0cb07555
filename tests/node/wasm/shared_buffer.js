const { Worker, isMainThread, workerData, parentPort } = require("node:worker_threads");

const [COUNTER, GATE, FINISHED] = [0, 1, 2];

if (isMainThread) {
  const cells = new Int32Array(new SharedArrayBuffer(16));
  cells[3] = 41;
  console.log(Atomics.wait(cells, GATE, 1), Atomics.wait(cells, GATE, 0, 1), Atomics.waitAsync(cells, GATE, 0, 0));
  const workers = [0, 1].map(() => new Worker(__filename, { workerData: cells }));
  const ready = workers.map((worker) => new Promise((resolve) => worker.once("message", resolve)));
  Promise.all(ready).then(async (seen) => {
    const finished = Atomics.waitAsync(cells, FINISHED, 0);
    Atomics.store(cells, GATE, 1);
    Atomics.notify(cells, GATE);
    const alive = setInterval(() => {}, 1000);
    console.log(seen, await finished.value);
    clearInterval(alive);
    console.log(
      cells[COUNTER],
      Atomics.compareExchange(cells, 3, 41, -1),
      Atomics.sub(new Uint8Array(cells.buffer), 12, 5),
      cells[3],
    );
  });
} else {
  parentPort.postMessage(workerData[3]);
  Atomics.wait(workerData, GATE, 0);
  for (let round = 0; round < 20000; round++) Atomics.add(workerData, COUNTER, 1);
  if (Atomics.add(workerData, FINISHED, 1) === 1) Atomics.notify(workerData, FINISHED);
}
