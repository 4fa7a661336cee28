import { eventually } from '../../support/server.js';
import { freePort } from '../support/programs.js';
import { expectSound, MARKUP, useConsole } from './support.js';

const app = useConsole();
const card = (page, name) => page.getByRole('region', { name });

async function succeed(agent, request, body = {}) {
  const reply = await agent.rest(request, body);
  expect(reply).toMatchObject({ ok: true });
  return reply;
}

it('shows a new installation how to connect its first agent', async () => {
  const page = await app.open(app.admin);

  expect(await card(page, 'Connect your first agent').textContent()).toContain(`purser bridge --url ${app.url}`);
  await expectSound(page, 'overview-new');
});

it('shows what waits, what runs, what failed and what is unwell', async () => {
  const grants = { commands: ['SHOP_*'], needs_approval: ['SHOP_CURRENCY.list'], targets: ['*'] };
  const bot = await app.admin.agent({ scopes: ['tools:write', 'runbooks:run'], ...grants }, 'pricing-bot');
  const nobody = `http://127.0.0.1:${await freePort()}`;
  await succeed(app.admin, 'PUT /webhooks/chat', { url: nobody, types: ['approval_requested'] });
  await succeed(app.admin, 'PUT /peers/warehouse', { url: nobody, key: 'psk_unused', lanes: ['pricing'] });
  await app.admin.rest('POST /peers/warehouse/sync', {});
  await succeed(app.admin, 'PUT /targets/queue:outlet', { recipe_id: 'price.update' });
  await succeed(bot, 'POST /runbooks/queue:price-update/runs');
  const { run_id, revision } = await succeed(bot, 'POST /runbooks/queue:outlet/runs');
  await succeed(bot, `POST /runbooks/queue:outlet/runs/${run_id}/finish`, {
    expected_revision: revision,
    outcome: 'failed',
  });
  const { approval_id } = await bot.rest('POST /tools/SHOP_CURRENCY/list', {});
  await bot.call('tool_run', { unit: MARKUP, command: MARKUP });
  await eventually(async () => expect((await app.admin.rest('GET /webhooks/chat')).state.failures).toBeGreaterThan(0));
  const { events: refused } = await app.admin.rest('GET /audit/events?outcome=refused');

  const page = await app.open(app.admin);

  const hrefIn = (name, link) => card(page, name).getByRole('link', { name: link }).getAttribute('href');
  expect(await hrefIn('Waiting for approval', 'SHOP_CURRENCY.list')).toBe(`/console/approvals/${approval_id}`);
  expect(await hrefIn('Failed runs', 'queue:outlet')).toContain(run_id);
  expect(await hrefIn('Open runs', 'queue:')).toContain('price-update');
  await expectSound(page, 'overview');
  expect(await card(page, 'Health').textContent()).toMatch(/chainsigned.*warehousefailing.*chatfailing1 event waiting/);
  expect(await card(page, 'Connect your first agent').count()).toBe(0);

  await page.getByLabel('Period').selectOption('day');
  await page.getByRole('img', { name: 'events by day' }).waitFor();
  await page.getByRole('link', { name: `${refused.length} refused` }).click();
  await page.getByRole('table', { name: 'Events' }).waitFor();
  expect(await page.locator('tbody tr').count()).toBe(refused.length);
});

it.each([
  ['approver', ['Waiting for approval']],
  ['auditor', ['Audited calls and refusals', 'Health']],
  ['analyst', ['Open runs', 'Failed runs']],
])('shows the %s only its own parts', async (profile, parts) => {
  const page = await app.open(await app.admin.agent(profile));
  await card(page, parts[0]).waitFor();
  await page.waitForFunction(() => !document.querySelector('.loading'));

  expect(await page.getByRole('heading', { level: 2 }).allTextContents()).toEqual(parts);
  expect(await page.getByRole('alert').count()).toBe(0);
});
