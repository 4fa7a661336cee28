import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium, type Browser, type BrowserContextOptions, type Page } from 'playwright-core';
import { TestAgent } from '../../../src/testing/test-agent.js';
import { serve, SHOP_CONF, storageEnv } from '../../support/command.js';

const AXE = readFileSync(require.resolve('axe-core/axe.min.js'), 'utf8');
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

/** The built server on the example shop, and a browser, for all the tests of a file. */
export function useConsole(env: () => Promise<object> | object = () => ({}), conf = () => SHOP_CONF) {
  let browser: Browser;
  const problems = [];
  const app = {
    url: '',
    admin: undefined as TestAgent,

    /** A new browser on a page of the console, signed in with the agent's key if there is one. */
    async open(agent: { key: string } | undefined, path = '/', options: BrowserContextOptions = {}) {
      const context = await browser.newContext({
        viewport: { width: 1280, height: 800 },
        locale: 'en-GB',
        timezoneId: 'UTC',
        ...options,
      });
      const page = await context.newPage();
      page.on('pageerror', (error) => problems.push(error.message));
      page.on('console', (message) => /Content Security Policy/.test(message.text()) && problems.push(message.text()));
      page.on('request', (sent) => /^(http:\/\/127\.0\.0\.1:|blob:)/.test(sent.url()) || problems.push(sent.url()));
      if (agent) await context.request.post(`${app.url}/api/v1/session`, { data: { key: agent.key } });
      await page.goto(`${app.url}/console${path}`);
      return page;
    },
  };

  beforeAll(async () => {
    const variables = { ...(await storageEnv()), ...(await env()) };
    const starting = serve(['--conf', conf()], variables);
    browser = await chromium.launch({ executablePath: chromiumPath(), args: QUIET });
    const { url, key } = await starting;
    Object.assign(app, { url, admin: await TestAgent.connect(url, key) });
  });
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(problems.splice(0)).toEqual([]);
  });
  afterAll(() => browser?.close());
  return app;
}

/**
 * Holds the view to what every view must be: no planted markup, no serious violation in light or in dark, and no wider
 * than a phone. With SCREENSHOTS set to a folder, it also saves pictures there.
 */
export async function expectSound(page: Page, name: string) {
  await page.waitForFunction(() => !document.querySelector('.loading'));
  expect(await page.locator('[data-planted], a[href^="javascript:"]').count()).toBe(0);
  await page.evaluate(AXE);

  for (const [colorScheme, width] of [
    ['dark', 375],
    ['light', 1280],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    if (process.env.SCREENSHOTS) {
      mkdirSync(process.env.SCREENSHOTS, { recursive: true });
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${colorScheme}.png`), fullPage: true });
    }
    const { violations } = await page.evaluate(() => window['axe'].run({ resultTypes: ['violations'] }));
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    expect(serious.map(({ id, nodes }) => `${name}, ${colorScheme}: ${id} at ${nodes[0].html}`)).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
  }
}
