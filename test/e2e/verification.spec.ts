import { spawnSync } from 'node:child_process';
import { createHash, generateKeyPairSync, verify } from 'node:crypto';
import { Database } from '../../src/core/database/index.js';
import { Catalog } from '../../src/core/kernel/index.js';
import { Trail } from '../../src/core/trail/index.js';
import { folderWith, PURSER } from '../support/command.js';
import { example } from '../support/docs.js';
import { NotesPlugin } from '../support/notes.plugin.js';
import { useServer } from '../support/server.js';

const PAGE = 'docs/admin/verification.md';
/** What canonical JSON is easily got wrong on: the order of keys, escapes, and the spelling of numbers. */
const AWKWARD = {
  '\ufb33': 'Crème 日本',
  '😀': '\u2028\t"\\',
  10: [0.1 + 0.2, 1e21, 1e-7, -4.5],
  9: { b: null, a: 1 },
};

const server = useServer({ plugins: [NotesPlugin] });
let real;

beforeAll(async () => {
  const author = { db: server.app.get(Database).session(), actor: { principal: 'zoë', profile: null, key_id: null } };
  const type = server.app.get(Catalog).events.get('note_added');
  const record = () => server.app.get(Trail).record(author, type, { subject: { target: 'site:é' }, data: AWKWARD });
  const ids = [await record(), await record(), await record()];
  await server.admin.rest(`POST /audit/events/${ids[0]}/erase`, { confirm: true });
  const saved = async (route) => (await server.admin.fetch(`GET /audit/${route}`)).text();
  const reply = await saved('checkpoint');
  real = { reply, export: await saved('export'), key: JSON.parse(reply).public_key };
});

function run(args, files = {}, input = '') {
  const cwd = folderWith({ ...real, 'check.mjs': example(PAGE, '// check.mjs', 'js'), ...files });
  return spawnSync(process.execPath, args, { cwd, input, encoding: 'utf8' });
}

const byCommand = (args, files = {}, input = '') => run([PURSER, 'audit', 'verify', ...args], files, input);
const byPage = (files) => run(['check.mjs', 'export', 'reply', 'key'], files);
const WITH_TRUST = ['export', '--checkpoint', 'reply', '--public-key', 'key'];

it('verifies a real export by the page alone, and by the command', () => {
  expect(JSON.parse(real.export.split('\n')[1]).data).toEqual(AWKWARD);
  expect(byPage({})).toMatchObject({ status: 0, stdout: 'valid: 4\n' });

  const { status, stdout, stderr } = byCommand(WITH_TRUST);
  expect([status, stderr]).toEqual([0, '']);
  expect(stdout).toContain('Valid: 4 events, 1 with erased data.');
  expect(stdout).not.toContain('checkpoint file itself');
});

it('warns that the key is from the checkpoint file, however its path is spelt', () => {
  expect(byCommand(['export', '--checkpoint', 'reply', '--public-key', './reply']).stdout).toContain(
    'checkpoint file itself',
  );
});

const editing = (file, from, to) => () => ({ [file]: real[file].replace(from, to) });
const otherKey = () => ({ key: generateKeyPairSync('ed25519').publicKey.export({ type: 'spki', format: 'pem' }) });

it.each([
  ['an edited envelope', editing('export', 'zoë', 'zoe'), 'seq 1'],
  ['an edited fraction', editing('export', '0.30000000000000004', '0.3'), 'seq 2'],
  ['blanked data', editing('export', /"data":\{.*?"salt":"\w+"/s, '"data":null,"salt":null'), 'seq 2'],
  ['a duplicated field', editing('export', '"seq":3,', '"seq":3,"outcome":"failed",'), 'seq 3'],
  ['a removed event', editing('export', /\n[^\n]+/, ''), 'seq 2'],
  ['a cut-off end', editing('export', /[^\n]+\n$/, ''), 'seq 4'],
  ['an edited checkpoint', editing('reply', '"seq":4', '"seq":3'), 'signature'],
  ['another key', otherKey, 'signature'],
])('both catch %s', (_, tamper, where) => {
  expect(byPage(tamper())).toMatchObject({ status: 1, stdout: `invalid: ${where}\n` });
  expect(byCommand(WITH_TRUST, tamper())).toMatchObject({ status: 1, stdout: expect.stringContaining(`bad ${where}`) });
});

it('has a worked example that is right', () => {
  const [line, reply] = [example(PAGE, 'price_set', 'jsonl'), example(PAGE, 'signature', 'json')];
  const [data, envelope, signed] = example(PAGE, 'price_set', 'text').split('\n');
  const { checkpoint, public_key: key } = JSON.parse(reply);
  const sha256 = (text) => createHash('sha256').update(text).digest('hex');

  expect(JSON.parse(line)).toMatchObject({ data_hash: sha256(data), hash: sha256(envelope) });
  expect(verify(null, Buffer.from(signed), key, Buffer.from(checkpoint.signature, 'base64'))).toBe(true);
  expect(byCommand(WITH_TRUST, { export: line, reply, key }).status).toBe(0);
});

it('reads standard input and files that PowerShell saved, and says where the key came from', () => {
  const utf16 = (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');
  const saved = { export: utf16(real.export), reply: utf16(real.reply), key: utf16(real.key) };

  expect(byCommand(WITH_TRUST, saved).status).toBe(0);
  expect(byCommand(['-', '--checkpoint', 'reply'], {}, real.export)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('The key came from the checkpoint file itself'),
  });
});

it.each([
  [[], 'missing required argument'],
  [['absent'], 'Cannot read absent: there is no such file.'],
  [['.'], 'it is a folder'],
  [['export', '--public-key', 'key'], 'needs --checkpoint'],
  [['export', '--checkpoint', 'key'], 'key holds no checkpoint'],
  [['export', '--checkpoint', 'reply', '--public-key', 'export'], 'export holds no Ed25519 public key'],
])('gives no verdict for %j', (args, message) => {
  expect(byCommand(args)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
});
