import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from 'pg';
import { chromium, type Browser, type Page } from 'playwright-core';
import { TestAgent } from '../../../src/testing/test-agent.js';
import { serve, SHOP_CONF, storageEnv } from '../../support/command.js';

const AXE = readFileSync(require.resolve('axe-core/axe.min.js'), 'utf8');
/** The rules whose verdict the colours or the width can change. */
const RULES_OF_LOOKS = ['color-contrast', 'link-in-text-block', 'scrollable-region-focusable'];
const QUIET = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];

/** Put it into whatever an agent can write. If any of it becomes markup, `expectSound` fails. */
export const MARKUP = '<img src=x data-planted onerror=alert(1)><b data-planted>bold</b> [a](javascript:alert(1))';

function chromiumPath() {
  try {
    return process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  } catch {
    throw new Error('These tests need Chromium: install it, or put its path in CHROMIUM.');
  }
}

export const button = (page, name) => page.getByRole('button', { name, exact: true });
export const field = (page, label) => page.getByLabel(label, { exact: true });
export const click = (page, name) => button(page, name).click();
export const follow = (page, name) => page.getByRole('link', { name, exact: true }).click();

/** Two clicks on one spot, whatever the first has put there. */
export async function clickTwice(page, name, pause) {
  await button(page, name).scrollIntoViewIfNeeded();
  const { x, y, width, height } = await button(page, name).boundingBox();
  await page.mouse.click(x + width / 2, y + height / 2);
  await page.waitForTimeout(pause);
  await page.mouse.click(x + width / 2, y + height / 2);
  await page.waitForFunction(() => !document.querySelector('[aria-busy=true]'));
}

export const launchBrowser = () => chromium.launch({ executablePath: chromiumPath(), args: QUIET });

/** The built server on the example shop, and one tab, for all the tests of a file: a new tab costs more than a test. */
export function useConsole(env: () => Promise<object> | object = () => ({}), conf = () => SHOP_CONF) {
  let browser: Browser;
  let page: Page;
  const problems = [];
  const app = {
    url: '',
    databaseUrl: '',
    admin: undefined as TestAgent,

    /** Opens a page of the console, signed in with the agent's key if there is one, and otherwise signed out. */
    async open(agent: { key: string } | undefined, path = '/') {
      await page.goto('about:blank');
      await page.context().clearCookies();
      if (agent) await page.request.post(`${app.url}/api/v1/session`, { data: { key: agent.key } });
      await page.goto(`${app.url}/console${path}`);
      return page;
    },

    /** For what no route can make, such as a run in the past. */
    async sql(text: string, values?: unknown[]) {
      const db = new Client({ connectionString: app.databaseUrl, options: '-c search_path=purser' });
      await db.connect();
      await db.query(text, values).finally(() => db.end());
    },
  };

  beforeAll(async () => {
    const variables = { ...(await storageEnv()), ...(await env()) };
    const starting = serve(['--conf', conf()], variables);
    browser = await launchBrowser();
    const context = await browser.newContext({
      viewport: { width: 1280, height: 800 },
      locale: 'en-GB',
      timezoneId: 'Europe/Berlin',
    });
    context.setDefaultTimeout(20_000);
    page = await context.newPage();
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('console', (message) => /Content Security Policy/.test(message.text()) && problems.push(message.text()));
    page.on('request', (sent) => /^(http:\/\/127\.0\.0\.1:|blob:)/.test(sent.url()) || problems.push(sent.url()));
    const { url, key } = await starting;
    Object.assign(app, { url, databaseUrl: variables.PURSER_DATABASE_URL, admin: await TestAgent.connect(url, key) });
  });
  afterEach(async () => {
    await page.unrouteAll();
    expect(problems.splice(0)).toEqual([]);
  });
  afterAll(() => browser?.close());
  return app;
}

/** Runs in the page. Only the violations are brought back, as the whole report is large. */
async function runAxe(runOnly?: string[]) {
  const { violations } = await window['axe'].run({ resultTypes: ['violations'], ...(runOnly && { runOnly }) });
  return { violations };
}

async function savePictures(page: Page, folder: string, name: string) {
  for (const colorScheme of ['light', 'dark'] as const) {
    for (const width of [375, 1280]) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 800 });
      await page.screenshot({ path: join(folder, `${name}-${colorScheme}-${width}.png`), fullPage: true });
    }
  }
}

/**
 * Holds the view to what every view must be: no planted markup, no serious violation in light or in dark, and no wider
 * than a phone. With SCREENSHOTS set to a folder, it also saves pictures there.
 */
export async function expectSound(page: Page, name: string) {
  await page.waitForFunction(() => !document.querySelector('.loading'));
  expect(await page.locator('[data-planted], a[href^="javascript:"]').count()).toBe(0);
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(AXE);

  if (process.env.SCREENSHOTS) await savePictures(page, process.env.SCREENSHOTS, name);

  for (const [colorScheme, width, runOnly] of [
    ['dark', 375, RULES_OF_LOOKS],
    ['light', 1280, undefined],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const { violations } = await page.evaluate(runAxe, runOnly);
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    expect(serious.map(({ id, nodes }) => `${name}, ${colorScheme}: ${id} at ${nodes[0].html}`)).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
  }
}
