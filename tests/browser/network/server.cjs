// An HTTP/1.1 server and an HTTP/2 server on loopback. Usage: node server.cjs KEY CERTIFICATE. Prints their origins.

const { once } = require("node:events");
const { readFileSync } = require("node:fs");

const sockets = new Map();
const writeCounts = new Map();

async function handleRequest(request, response) {
  const { pathname, search, searchParams } = new URL(request.url, "http://localhost");
  const writeId = searchParams.get("id");
  const socket = sockets.get(request.socket.remotePort);
  await once(request.resume(), "end").catch(() => {});
  const send = (status, contentType, body) =>
    response.writeHead(status, { "content-type": contentType, "cache-control": "no-store" }).end(body);
  if (pathname === "/count") return send(200, "text/plain", String(writeCounts.get(writeId) ?? 0));
  if (pathname === "/redirect") return response.writeHead(307, { location: `/drop${search}` }).end();
  if (pathname === "/see-other") return response.writeHead(303, { location: "/" }).end();
  if (pathname === "/events")
    return response.writeHead(200, { "content-type": "text/event-stream" }).write("data:\n\n");
  if (pathname === "/slow") return setTimeout(send, searchParams.get("delay"), 200, "text/plain", "slow");
  if (pathname === "/stream" || pathname === "/chunked") {
    response.writeHead(200, { "content-type": "application/json", "cache-control": "no-store" }).write('{"saved":');
    return pathname === "/chunked" && response.end("false}");
  }
  if (writeId) writeCounts.set(writeId, (writeCounts.get(writeId) ?? 0) + 1);
  if (pathname === "/drop" || (pathname === "/drop-first" && writeCounts.get(writeId) === 1)) return socket.destroy();
  send(pathname === "/timeout" ? 408 : 200, "text/html", "<h1>Page</h1>");
}

async function listen(scheme, server) {
  server.on("connection", (socket) => sockets.set(socket.remotePort, socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `${scheme}://127.0.0.1:${server.address().port}`;
}

const [key, cert] = process.argv.slice(2).map((path) => readFileSync(path));
Promise.all([
  listen("http", require("node:http").createServer(handleRequest)),
  listen("https", require("node:http2").createSecureServer({ key, cert }, handleRequest)),
]).then((origins) => console.log(...origins));
