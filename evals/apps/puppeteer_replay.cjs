// Usage: node puppeteer_replay.cjs BROWSER [FLAG...]
// Replays each line of standard input, a Chrome Recorder flow as JSON, in a fresh context of one running browser.
// Prints for each a line of JSON: {ms, url}, and `error` if a step failed.
const { createInterface } = require("node:readline");
const { createRunner, parse, PuppeteerRunnerExtension } = require("@puppeteer/replay");
const { launch } = require("puppeteer-core");

async function replayFlow(browser, flow) {
  const context = await browser.createBrowserContext();
  const page = await context.newPage();
  const runner = await createRunner(flow, new PuppeteerRunnerExtension(browser, page));
  const startTime = performance.now();
  const error = await runner.run().then(
    () => undefined,
    (failure) => failure.message,
  );
  const result = { ms: performance.now() - startTime, url: page.url(), error };
  await context.close();
  return result;
}

async function main([executablePath, ...args]) {
  const browser = await launch({ executablePath, args, defaultViewport: { width: 1280, height: 720 } });
  try {
    for await (const line of createInterface({ input: process.stdin })) {
      console.log(JSON.stringify(await replayFlow(browser, parse(JSON.parse(line)))));
    }
  } finally {
    await browser.close();
  }
}

main(process.argv.slice(2));
