// Usage: node server.js SOCKET
// Plays scenarios in one browser, which takes longer to start than most of them take to run.
// A request is a form of words: SCENARIO FILE [EXPECTED...].
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { inspect } from "node:util";
import { launch } from "./browser.js";
import { play } from "./scenarios.js";

const IDLE_MS = 300_000;

const browser = await launch();
const quit = () => browser.close().then(() => process.exit());
const idle = setTimeout(quit, IDLE_MS);
process.on("SIGTERM", quit);

createServer(async (request, response) => {
  idle.refresh();
  try {
    await play(browser, ...new URLSearchParams(await text(request)).values());
    response.end();
  } catch (error) {
    response.writeHead(500).end(inspect(error));
  }
}).listen(process.argv[2]);
