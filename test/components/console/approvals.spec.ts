import { readFileSync } from 'node:fs';
import { click, expectSound, MARKUP, useConsole } from './support.js';

const app = useConsole();
let agent, approver;

beforeAll(async () => {
  const commands = ['SHOP_*'];
  agent = await app.admin.agent({ scopes: ['tools:write'], commands, needs_approval: commands }, 'pricing-agent');
  approver = await app.admin.agent({ scopes: ['approvals:decide'], approves: commands }, 'approver');
});

const goods = (length) =>
  Array.from({ length }, (_, at) => ({
    sku: `SKU-${1000 + at}`,
    name: at === 1 ? MARKUP : `Oak shelf, ${40 + at} cm "wide" [flat]`,
    price: 19.5 + at,
    currency: 'EUR',
  }));
const jsonl = (rows, end = '\n') => rows.map((row) => JSON.stringify(row)).join(end);

async function tabTo(page, control) {
  for (let presses = 0; presses < 20; presses++) {
    if (await control.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press('Tab');
  }
  throw new Error(`The keyboard does not reach ${control}.`);
}

async function askToImport(body, path = 'in/goods.jsonl') {
  await agent.fetch(`PUT /files/${path}`, { body });
  const call = { unit: 'SHOP_GOODS', command: 'import', params: { goods: { file: path } } };
  return { ...call, approval_id: (await agent.call('tool_run', call)).approval_id };
}

it('shows who asks for what with the first rows, and approves it', async () => {
  const content = jsonl(goods(5000));
  const call = await askToImport(content);
  const page = await app.open(approver, '/approvals');
  await page.getByRole('cell', { name: '5,000 rows' }).waitFor();
  await expectSound(page, 'approvals');

  await page.getByRole('link', { name: 'SHOP_GOODS.import' }).click();
  await page.getByText('Showing 10 of 5,000 rows.').waitFor();
  await page.locator('td summary').click();
  await page.getByText(MARKUP).waitFor();
  await expectSound(page, 'approval');
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByLabel('Download goods.jsonl').click(),
  ]);
  expect(readFileSync(await download.path(), 'utf8')).toBe(content);

  await page.getByRole('button', { name: 'Approve' }).press('Enter');
  await page.getByText('pricing-agent has not run it yet').waitFor();
  expect(await agent.call('tool_run', call)).toMatchObject({ detail: { imported: 5000 } });
});

it('previews the same rows however the file is written', async () => {
  const rows = goods(12);
  const page = await app.open(approver, '/approvals');
  const utf16 = Buffer.from(`\uFEFF${jsonl(rows, '\r\n\r\n')}`, 'utf16le');
  for (const body of [JSON.stringify(rows), JSON.stringify(rows, null, 2), jsonl(rows, '\r'), utf16]) {
    await page.goto(`${app.url}/console/approvals/${(await askToImport(body)).approval_id}`);
    await page.getByRole('button', { name: 'Show more' }).click();
    await page.getByRole('cell', { name: 'SKU-1011' }).waitFor();
    expect(await page.locator('tbody td:nth-child(2):not(:has(details)), td details p').allTextContents()).toEqual(
      rows.map(({ name }) => name),
    );
  }
});

it('denies by keyboard alone, with a note that reaches the agent', async () => {
  const call = { unit: 'SHOP_CURRENCY', command: 'add', params: { code: 'CHF', name: MARKUP, rate: 0.9 } };
  const page = await app.open(approver, `/approvals/${(await agent.call('tool_run', call)).approval_id}`);
  await page.getByText(MARKUP).waitFor();

  await page.getByRole('link', { name: 'Approvals' }).first().press('Enter');
  await page.getByRole('cell', { name: MARKUP.slice(0, 40) }).waitFor();
  await tabTo(page, page.getByRole('link', { name: 'SHOP_CURRENCY.add' }));
  await page.keyboard.press('Enter');
  await tabTo(page, page.getByRole('button', { name: 'Deny…' }));
  await page.keyboard.press('Enter');
  await page.getByLabel('Note').press('Escape');
  await page.getByRole('dialog', { includeHidden: true }).waitFor({ state: 'detached' });
  // The focus is back on the button.
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').waitFor();
  await page.keyboard.insertText(`Wrong name: ${MARKUP}`);
  await tabTo(page, page.getByRole('button', { name: 'Deny', exact: true }));
  await page.keyboard.press('Enter');

  await page.getByRole('region', { name: 'Request' }).getByText('Wrong name').waitFor();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await expectSound(page, 'approval-denied');
  expect(await agent.call('tool_run', call)).toMatchObject({ error: 'approval_denied', note: `Wrong name: ${MARKUP}` });
});

it("shows attached files as text, and has no buttons on one's own request", async () => {
  const all = ['SHOP_*'];
  const both = await app.admin.agent({
    scopes: ['tools:write', 'approvals:decide'],
    ...{ commands: all, needs_approval: all, approves: all },
  });
  await both.fetch('PUT /files/note.html', { body: MARKUP });
  const files = [{ path: 'note.html', element: MARKUP, name: MARKUP }];
  const { approval_id } = await both.call('tool_run', { unit: 'SHOP_GOODS', command: 'attach', files });

  const page = await app.open(both, `/approvals/${approval_id}`);

  expect(await page.getByRole('group', { name: 'Text of' }).textContent()).toBe(MARKUP);
  await page.getByText('This is your own request').waitFor();
  expect(await page.getByRole('button', { name: /^(Approve|Deny)/ }).count()).toBe(0);
  await expectSound(page, 'approval-own');
});

it('shows the inline rows of a denied request', async () => {
  const call = { unit: 'SHOP_GOODS', command: 'import', params: { goods: goods(3) } };
  const { approval_id } = await agent.call('tool_run', call);
  await approver.rest(`POST /approvals/${approval_id}/deny`, {});

  const page = await app.open(approver, `/approvals/${approval_id}`);

  await page.getByRole('cell', { name: 'SKU-1002' }).waitFor();
  expect(await page.getByRole('button', { name: 'Approve' }).count()).toBe(0);
});

it('shows the rule, the run and the other approver, and is decided on a phone from its link', async () => {
  const [commands, target] = [['SHOP_GOODS.import'], 'queue:price-update'];
  const rules = [{ name: 'high-prices', commands, when: 'row.price > 20', then: 'ask', approvers: 2 }];
  const bot = await app.admin.agent({ scopes: ['tools:write', 'runbooks:run'], commands, targets: [target], rules });
  const { run_id } = await bot.call('runbook', { action: 'start', target });
  const call = { run_id, item_id: 'import', params: { goods: goods(3) } };
  const { approval_id, url } = await bot.rest('POST /tools/SHOP_GOODS/import', call);
  await app.admin.rest(`POST /approvals/${approval_id}/approve`);

  const page = await app.open(approver, url.split('/console')[1]);

  await page.getByText('high-prices').waitFor();
  expect(await page.getByRole('main').innerText()).toMatch(/queue:price-update.*Reprice the goods.*1 of 2\nadmin/s);
  await expectSound(page, 'approval-step');
  await page.setViewportSize({ width: 375, height: 667 });
  await click(page, 'Approve');
  await page.getByText('has not run it yet').waitFor();
  await page.setViewportSize({ width: 1280, height: 800 });
  expect(await bot.rest('POST /tools/SHOP_GOODS/import', { ...call, approval_id })).toMatchObject({ ok: true });
});

it('stops offering a request that is withdrawn while it is open', async () => {
  const { approval_id } = await askToImport(jsonl(goods(2)));
  await app.admin.rest(`POST /approvals/${approval_id}/approve`);
  const page = await app.open(approver, `/approvals/${approval_id}`);
  await page.getByText('has not run it yet').waitFor();

  await app.admin.rest(`POST /approvals/${approval_id}/deny`, { note: 'Withdrawn.' });
  await page.evaluate(() => document.dispatchEvent(new Event('visibilitychange', { bubbles: true })));

  await page.getByText('Withdrawn.').waitFor();
  expect(await page.getByText('has not run it yet').count()).toBe(0);
});
