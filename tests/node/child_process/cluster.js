const cluster = require("node:cluster");
const { once } = require("node:events");
const http = require("node:http");

async function primary() {
  const workers = [cluster.fork(), cluster.fork()];
  const [[first], [second]] = await Promise.all(workers.map((worker) => once(worker, "listening")));
  console.log("one port:", first.port === second.port);
  const response = await fetch(`http://127.0.0.1:${first.port}`, { headers: { connection: "close" } });
  console.log(await response.text());
  cluster.disconnect();
  console.log(await Promise.all(workers.map((worker) => once(worker, "exit"))));
}

if (cluster.isPrimary) primary();
else http.createServer((_request, response) => response.end(`worker: ${cluster.isWorker}`)).listen(0, "127.0.0.1");
