import { startTestServer } from 'purser/testing';
import ShopModule from '../../../examples/shop/src/shop.module.js';
import { KeyUsage } from '../../../src/core/access/key-usage.service.js';
import { TestAgent } from '../../../src/testing/test-agent.js';
import { MAX_ANONYMOUS_RECORDS } from '../../../src/transports/oauth/oauth-record.store.js';
import { freePort } from '../../components/support/programs.js';
import { connectAgent, CookieBrowser, flowOf, REDIRECT, register } from '../../support/oauth-flow.js';
import { sql } from '../../support/server.js';
import { run } from '../features/tools/support.js';

let server, url, origin;
beforeAll(async () => {
  const port = await freePort();
  [origin, url] = [`http://127.0.0.1:${port}`, `http://127.0.0.1:${port}/purser`];
  const oauth = { enabled: true, client_hosts: ['claude.ai', '127.0.0.1', 'vscode:'] };
  server = await startTestServer({ port, prefix: '/purser', public_url: url, oauth, plugins: [ShopModule] });
  await server.admin.rest('PUT /profiles/staff', {
    scopes: ['tools:read', 'approvals:decide'],
    commands: ['*'],
    approves: ['*'],
  });
});
afterAll(() => server?.close());

let made = 0;
async function person(profiles = ['staff'], metadata = {}) {
  const { id, key, principal } = await server.admin.rest('POST /keys', {
    principal: `person-${made++}`,
    profiles,
    attributes: { region: 'EU' },
  });
  const browser = await new CookieBrowser(url).signIn(key);
  const { client_id } = await register(url, metadata);
  return {
    id,
    key,
    principal,
    browser,
    client_id,
    own: await TestAgent.connect(url, key),
    flow: flowOf(browser, client_id),
  };
}
const get = (token, path = '/tools') =>
  fetch(`${url}/api/v1${path}`, { headers: { authorization: `Bearer ${token}` } });
const statusOf = async (token, path?) => (await get(token, path)).status;

it('leads from a 401 to its metadata, also under a prefix', async () => {
  const challenge = (await fetch(`${url}/mcp`, { method: 'POST' })).headers.get('www-authenticate');
  const resource = await (await fetch(/resource_metadata="(.*?)"/.exec(challenge)[1])).json();

  expect(resource).toMatchObject({ resource: `${url}/mcp`, authorization_servers: [url] });
  expect(await (await fetch(`${origin}/.well-known/oauth-authorization-server/purser`)).json()).toMatchObject({
    issuer: url,
    token_endpoint: `${url}/oauth/token`,
    code_challenge_methods_supported: ['S256'],
    response_types_supported: ['code'],
    client_id_metadata_document_supported: true,
    authorization_response_iss_parameter_supported: true,
  });
});

it('gives an agent a principal of its own, stable for the person and the client, and stores no token', async () => {
  const { flow, principal, own } = await person();
  const answer = await flow.answer({ profile: 'staff' }, { scope: 'openid offline_access other' });
  const tokens = await flow.redeem(answer.code);
  const again = await flow.connect('staff');

  expect([answer, tokens]).toEqual([
    { code: expect.any(String), state: 'kept', iss: url },
    {
      access_token: expect.any(String),
      refresh_token: expect.any(String),
      expires_in: 900,
      scope: 'mcp',
      token_type: 'Bearer',
    },
  ]);
  for (const { access_token } of [tokens, again]) await run(await TestAgent.connect(url, access_token), 'NO.such');
  const [one, other] = (await server.admin.rest('GET /audit/events?unit=NO')).events.map(({ actor }) => actor);
  expect([one, other]).toEqual(
    Array(2).fill({ principal: one.principal, profile: 'staff', key_id: null, for: principal }),
  );
  expect((await own.rest('POST /principals/names', { principals: [one.principal] })).names).toMatchObject([
    { name: `Helper, for ${principal}` },
  ]);
  const stored = JSON.stringify(
    await sql(server, 'SELECT r::text FROM oauth_records r UNION ALL SELECT t::text FROM audit_trail t'),
  );
  for (const secret of [answer.code, tokens.access_token, tokens.refresh_token]) expect(stored).not.toContain(secret);
  expect([
    await statusOf(tokens.refresh_token),
    (await fetch(`${url}/api/v1/tools?access_token=${tokens.access_token}`)).status,
  ]).toEqual([401, 401]);
});

describe('refuses', () => {
  it.each([
    ['no PKCE', { code_challenge: undefined, code_challenge_method: undefined }, 'invalid_request'],
    ['plain PKCE', { code_challenge_method: 'plain' }, 'invalid_request'],
    ['another resource', { resource: 'https://other.example/mcp' }, 'invalid_target'],
    ['a flow with no consent', { prompt: 'none' }, 'login_required'],
  ])('%s', async (_, changes, error) => {
    const { location } = await (
      await person(['staff'], { token_endpoint_auth_method: 'client_secret_post' })
    ).flow.authorize(changes);

    expect(Object.fromEntries(location.searchParams)).toMatchObject({ error, iss: url });
  });

  it('a code with another verifier, resource or client', async () => {
    const { flow } = await person();
    const redeem = async (changes) =>
      (await flow.redeem((await flow.answer({ profile: 'staff' })).code, changes)).error;

    expect(await redeem({ code_verifier: 'x'.repeat(43) })).toBe('invalid_grant');
    expect(await redeem({ resource: 'https://other.example/mcp' })).toBe('invalid_target');
    expect(await redeem({ client_id: (await register(url)).client_id })).toBe('invalid_grant');
  });

  it.each([
    'https://evil.example/back',
    'https://claude.ai.evil.example/',
    'https://claude.ai@evil.example/',
    'http://claude.ai/back',
    'cursor://back',
    'javascript:alert(1)',
  ])('to register the redirect %s', async (address) => {
    expect(await register(url, { redirect_uris: [REDIRECT, address] })).toMatchObject({
      error: 'invalid_redirect_uri',
    });
  });

  it('a redirect that was not registered, without going there, but takes any port on loopback and a listed scheme', async () => {
    const { flow } = await person(['staff'], { redirect_uris: ['http://127.0.0.1/back', 'vscode://app/back'] });

    expect(await flow.authorize()).toMatchObject({ status: 400, location: null });
    for (const redirect_uri of ['http://127.0.0.1:5/back', 'vscode://app/back'])
      expect(await flow.answer({ profile: 'staff' }, { redirect_uri })).toMatchObject({ code: expect.any(String) });
  });

  it.each([
    ['in turn', 1],
    ['at once', 6],
  ])('a code or a refresh token that is used twice %s, and ends the grant', async (_, copies) => {
    const { flow, own } = await person();
    for (const kind of ['code', 'refresh']) {
      const secret =
        kind === 'code' ? (await flow.answer({ profile: 'staff' })).code : (await flow.connect('staff')).refresh_token;
      const use = () => (kind === 'code' ? flow.redeem(secret) : flow.refresh(secret));

      const replies = [
        ...(await Promise.all(Array.from({ length: copies }, use))),
        ...(copies === 1 ? [await use()] : []),
      ];

      const [winner, ...others] = replies.filter(({ error }) => error !== 'invalid_grant');
      expect([others, await statusOf(winner?.access_token), (await own.rest('GET /grants')).grants]).toEqual([
        [],
        401,
        [],
      ]);
    }
  });

  it('consent from another site, without the CSRF token, with a key, in another browser, or in a frame', async () => {
    const { flow, key, own } = await person();
    const { location } = await flow.authorize();
    const decide = async (...more) => (await flow.decide({ profile: 'staff' }, ...more)).error;

    expect(await decide({ origin: 'https://evil.example' })).toBe('forbidden');
    expect(await decide({ 'purser-csrf': '' })).toBe('unauthenticated');
    expect(await decide({ authorization: `Bearer ${key}` }, new CookieBrowser(url))).toBe('unauthenticated');
    expect(await decide({}, await new CookieBrowser(url).signIn(key))).toBe('not_found');
    expect((await fetch(location)).headers.get('content-security-policy')).toContain("frame-ancestors 'none'");
    expect((await own.rest('GET /grants')).grants).toEqual([]);
  });

  it('a profile that the person does not hold, and tells the client of a denial', async () => {
    const { flow } = await person();
    await flow.authorize();

    expect((await flow.decide({ profile: 'admin' })).fields).toEqual([
      { field: 'profile', rule: 'enum', allowed: ['staff'] },
    ]);
    expect(await flow.answer({ deny: true })).toMatchObject({ error: 'access_denied' });
  });

  it.each(['staff', 'admin'])(
    "the token of a %s's agent at the console, an admin route, an approval and the grants",
    async (profile) => {
      const { access_token } = await (await person(['staff', 'admin'])).flow.connect(profile);
      const agent = await TestAgent.connect(url, access_token);

      const signIn = await new CookieBrowser(url).fetch(`${url}/api/v1/session`, {
        method: 'POST',
        body: JSON.stringify({ key: access_token }),
      });

      expect([signIn.status, signIn.headers.get('set-cookie'), await statusOf(access_token)]).toEqual([403, null, 200]);
      for (const request of [
        'GET /keys',
        'GET /approvals',
        'POST /approvals/any/approve',
        'GET /grants',
        'GET /accounts',
      ])
        for (const headers of [{}, { 'purser-profile': profile }])
          expect(await agent.rest(request, undefined, headers)).toMatchObject({ error: 'forbidden' });
      expect(
        await agent.rest('GET /tools', undefined, { 'purser-profile': profile === 'admin' ? 'staff' : 'admin' }),
      ).toMatchObject({ error: 'not_found' });
    },
  );
});

it('rotates refresh tokens, and ends an access token at its time', async () => {
  const { flow } = await person();
  const first = await flow.connect('staff');
  const second = await flow.refresh(first.refresh_token);
  await sql(server, "UPDATE oauth_records SET expires_at = now() - interval '1 second' WHERE kind = 'AccessToken'");

  const third = await flow.refresh(second.refresh_token);

  expect([await statusOf(second.access_token), await statusOf(third.access_token)]).toEqual([401, 200]);
});

it('ends a grant when its person, an admin or the client revokes it, or when the key ends', async () => {
  const stranger = await person();
  const ways = [
    ({ own }, id) => own.rest(`DELETE /grants/${id}`),
    (_, id) => server.admin.rest(`DELETE /grants/${id}`),
    ({ client_id }, _, token) =>
      fetch(`${url}/oauth/revoke`, { method: 'POST', body: new URLSearchParams({ client_id, token }) }),
    ({ id }) => server.admin.rest(`DELETE /keys/${id}`),
  ];
  for (const revoke of ways) {
    const who = await person();
    const tokens = await who.flow.connect('staff');
    const [{ id }] = (await who.own.rest('GET /grants')).grants;
    expect([await stranger.own.rest(`DELETE /grants/${id}`), await statusOf(tokens.access_token)]).toMatchObject([
      { error: 'not_found' },
      200,
    ]);

    await revoke(who, id, tokens.refresh_token);

    expect([await statusOf(tokens.access_token), (await who.flow.refresh(tokens.refresh_token)).error]).toEqual([
      401,
      'invalid_grant',
    ]);
  }
});

describe('policy', () => {
  const profileWith = async (policy) => {
    const name = `ruled-${made++}`;
    const spec = { scopes: ['tools:read', 'approvals:decide'], commands: ['*'], approves: ['*'], ...policy };
    expect(await server.admin.rest(`PUT /profiles/${name}`, spec)).toMatchObject({ ok: true });
    const { key, own, principal } = await person([name]);
    const newAgent = async () => TestAgent.connect(url, await connectAgent(url, key, name));
    return {
      own,
      principal,
      newAgent,
      change: (more) => server.admin.rest(`PUT /profiles/${name}`, { ...spec, ...more }),
    };
  };
  const list = (agent, more = {}) => run(agent, 'SHOP_GOODS.list', undefined, more);

  it('counts a person and all their agents in one budget', async () => {
    const { own, newAgent } = await profileWith({
      budgets: [{ name: 'few', commands: ['*'], per: 'month', calls: 2 }],
    });

    const replies = [await list(own), await list(await newAgent()), await list(await newAgent())];

    expect(replies.map(({ error }) => error)).toEqual([undefined, undefined, 'budget_exceeded']);
  });

  it("lets a person approve their own agent's request, until the rule says independent", async () => {
    const rule = {
      name: 'ask',
      commands: ['*'],
      then: 'ask',
      when: 'caller.person != caller.principal && caller.attributes.region == "EU"',
    };
    const { own, principal, newAgent, change } = await profileWith({ rules: [rule] });
    const agent = await newAgent();
    const { approval_id } = await list(agent);
    expect(await own.rest(`POST /approvals/${approval_id}/approve`)).toMatchObject({
      state: 'approved',
      for: principal,
    });

    await change({ rules: [{ ...rule, independent: true }] });

    expect(await list(agent, { approval_id })).toMatchObject({ error: 'approval_required', independent: true });
    expect(await own.rest(`POST /approvals/${approval_id}/approve`)).toMatchObject({
      error: 'forbidden',
      reason: 'independent',
    });
    await server.admin.rest(`POST /approvals/${approval_id}/approve`);
    expect(await list(agent, { approval_id })).toMatchObject({ ok: true });
  });
});

it('answers a preflight from an allowed origin alone', async () => {
  const preflight = (from) =>
    fetch(`${url}/mcp`, {
      method: 'OPTIONS',
      headers: { origin: from, 'access-control-request-headers': 'authorization' },
    });
  const { status, headers } = await preflight('http://localhost:6274');

  expect([status, headers.get('access-control-allow-origin'), headers.get('access-control-allow-headers')]).toEqual([
    204,
    'http://localhost:6274',
    'authorization',
  ]);
  expect((await preflight('https://evil.example')).status).toBe(403);
});

it('keeps storage bounded under a flood of registrations, and keeps the clients that are in use', async () => {
  const { flow } = await person();
  const { refresh_token } = await flow.connect('staff');

  for (let count = 0; count < MAX_ANONYMOUS_RECORDS + 50; count += 10)
    await Promise.all(Array.from({ length: 10 }, () => register(url)));
  await register(url);

  const [{ count }] = await sql(
    server,
    "SELECT count(*)::integer FROM oauth_records WHERE kind = 'Client' AND anonymous",
  );
  expect(Math.abs(count - MAX_ANONYMOUS_RECORDS)).toBeLessThanOrEqual(10);
  expect(await register(url, { client_name: 'x'.repeat(6000) })).toMatchObject({ error: 'invalid_client_metadata' });
  expect(await flow.refresh(refresh_token)).toMatchObject({ token_type: 'Bearer' });
});

it("counts an agent's call as a use of its person's key, but not an admin's look at the grants", async () => {
  const { id, flow } = await person();
  const { access_token } = await flow.connect('staff');
  const note = jest.spyOn(server.app.get(KeyUsage), 'note');

  expect((await server.admin.rest('GET /grants?limit=100')).grants.at(0)).toHaveProperty('active');
  expect(note).not.toHaveBeenCalledWith(id);
  await statusOf(access_token);
  expect(note).toHaveBeenCalledWith(id);
});
