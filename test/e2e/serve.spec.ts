import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../src/core/kernel/index.js';
import { TestAgent } from '../../src/testing/test-agent.js';
import { folderWith, purser, runNode, serve, SHOP_CONF, storageEnv } from '../support/command.js';
import { onPostgres } from '../support/server.js';

describe('one installation through its life', () => {
  let env, server, key;
  beforeAll(async () => {
    // On the embedded database, from a folder that does not exist yet.
    env = onPostgres ? await storageEnv() : { PURSER_DATA_DIR: join(folderWith(), 'new', 'data') };
    server = await serve([], env);
    key = server.key;
  });

  it('prints its URLs, the first key and the line that connects a client', async () => {
    expect(server.banner).toContain(`${server.url}/mcp --header "Authorization: Bearer ${key}"`);
    expect((await fetch(`${server.url}/readyz`)).status).toBe(200);
  });

  (onPostgres ? it.skip : it)('refuses a second process on its data folder', async () => {
    const second = await purser(['serve', '--port', '0'], env);

    expect(second.code).toBe(1);
    expect(second.stderr).toContain(`is in use by another Purser process (pid ${server.pid})`);
  });

  it('starts again after a kill with what it acknowledged, and prints no second key', async () => {
    await (await TestAgent.connect(server.url, key)).rest('PUT /profiles/kept', { scopes: ['audit:read'] });
    await server.stop('SIGKILL');

    server = await serve([], env);

    const admin = await TestAgent.connect(server.url, key);
    expect(server.key).toBeUndefined();
    expect(await admin.rest('GET /profiles/kept')).toMatchObject({ scopes: ['audit:read'] });
    expect(await admin.rest('GET /audit/verify')).toEqual({ ok: true, valid: true, events: 2 });
  });

  it('ends cleanly on SIGTERM, having logged no key', async () => {
    expect(await server.stop()).toBe(0);
    expect(server.log()).not.toContain(key);
  });

  it('gives a new key to whoever holds the database', async () => {
    const { stdout } = await purser(['keys', 'create', '--principal', 'rescue', '--profile', 'admin'], env);
    server = await serve([], env);

    const listed = await purser(['keys', 'list', '--url', server.url], { PURSER_KEY: stdout.trim() });

    expect(listed.stdout).toMatch(/^ID +PRINCIPAL.*\nkey_\w+ +admin +admin .*\nkey_\w+ +rescue +admin /);
    const named = await purser(['keys', 'list', '--data', 'other'], {
      PURSER_KEY: stdout.trim(),
      PURSER_URL: server.url,
    });
    expect([named.stdout, named.stderr]).toEqual([
      expect.stringContaining('rescue'),
      expect.stringContaining('--data is ignored'),
    ]);
  });
});

it('names the file, the line and the key of a bad setting', async () => {
  const conf = folderWith({ 'settings.yaml': 'port: 7420\nlimits:\n  body_byts: 5\n' });

  const { code, stderr } = await purser(['serve', '--conf', conf]);

  expect(code).toBe(1);
  expect(stderr).toContain(`${join(conf, 'settings.yaml')}:3: limits.body_byts is not a known key`);
});

it('refuses a data folder of another PostgreSQL major', async () => {
  const env = await storageEnv('');
  writeFileSync(join(env.PURSER_DATA_DIR, 'database', 'PG_VERSION'), '12\n');

  expect(await purser(['serve'], env)).toMatchObject({ code: 1, stderr: expect.stringContaining('PostgreSQL 12') });
});

it('exits with 2 on a wrong flag', async () => {
  expect(await purser(['serve', '--prot', '1'])).toMatchObject({ code: 2, stderr: expect.stringContaining('--port') });
});

it("lets TypeORM's CLI run our migrations and a plugin's, through ormconfig.ts", async () => {
  const cli = [packageFile('node_modules/typeorm/cli.js'), '-d', packageFile('ormconfig.ts')];
  const env = { ...(await storageEnv()), PURSER_CONF_DIR: SHOP_CONF };

  const run = await runNode(['--import', 'tsx', ...cli, 'migration:run'], env);
  const drift = await runNode(['--import', 'tsx', ...cli, 'schema:log'], env);

  expect(run.stdout).toMatch(/Migration Trail\d+ has been executed[^]*Migration Shop\d+ has been executed/);
  expect(drift.stdout).toContain('Your schema is up to date');
});
