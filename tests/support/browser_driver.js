// Serves in_browser() of browser.hpp. Each line of input is a request, {page, script, width}, and each line of
// output its answer, {errors, values}, with a value for each of the browsers that the arguments name.
"use strict";

const { execFileSync } = require("node:child_process");
const { readFileSync } = require("node:fs");
const { createInterface } = require("node:readline");
const { pathToFileURL } = require("node:url");
const axe = require("axe-core");
const puppeteer = require("puppeteer-core");

const probe = readFileSync(`${__dirname}/browser_probe.js`, "utf8");

// Neither browser may look up a host: the pages are files.
const launchOptions = {
  chromium: {
    browser: "chrome",
    pipe: true,
    args: ["--disable-gpu", "--disable-quic", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND",
      ...(process.getuid() === 0 ? ["--no-sandbox"] : [])], // it will not start as root otherwise
  },
  "firefox-esr": { browser: "firefox", extraPrefsFirefox: { "network.dns.disabled": true, "network.connectivity-service.enabled": false } },
};

// One tab serves every request, as a new one costs more than most tests.
async function openTab(name) {
  const executablePath = execFileSync("which", [name], { encoding: "utf8" }).trim();
  const browser = await puppeteer.launch({ executablePath, timeout: 0, ...launchOptions[name] });
  const page = await browser.newPage();
  page.setDefaultTimeout(0);
  await page.evaluateOnNewDocument(() => {
    window.pageErrors = [];
    addEventListener("error", (event) => window.pageErrors.push(event.message));
  });
  await page.exposeFunction("pressKey", (key) => page.keyboard.press(key));
  await page.exposeFunction("useMouse", (action, ...values) => page.mouse[action](...values));
  await page.exposeFunction("setWidth", (width) => page.setViewport({ width, height: 900 }));
  await page.exposeFunction("loadAxe", () => page.evaluate(`${axe.source};0`));
  await page.exposeFunction("screenshot", async (path) => {
    await page.screenshot({ path: path.replace("%", name), fullPage: true });
  });
  return { name, browser, page };
}

async function ask({ name, page }, request) {
  await page.mouse.move(0, 0);
  await page.setViewport({ width: request.width, height: 900 });
  await page.goto(pathToFileURL(request.page).href);
  const { errors, value } = JSON.parse(await page.evaluate(`(async () => {
    ${probe}
    const value = await (async () => {\n${request.script}\n})().catch((error) => void pageErrors.push(String(error)));
    return JSON.stringify({errors: pageErrors, value: value ?? null});
  })()`));
  return { errors: errors.map((error) => `${name}: ${error}`), value };
}

async function serve() {
  const tabs = [];
  try {
    for (const name of process.argv.slice(2)) tabs.push(await openTab(name));
    for await (const line of createInterface({ input: process.stdin })) {
      const answers = await Promise.all(tabs.map((tab) =>
        ask(tab, JSON.parse(line)).catch((error) => ({ errors: [`${tab.name}: ${error}`], value: null }))));
      console.log(JSON.stringify({ errors: answers.flatMap(({ errors }) => errors), values: answers.map(({ value }) => value) }));
    }
  } finally {
    await Promise.all(tabs.map(({ browser }) => browser.close()));
  }
}

serve();
