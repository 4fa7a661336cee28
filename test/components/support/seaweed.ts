import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { S3 } from '@aws-sdk/client-s3';
import { folderWith } from '../../support/command.js';
import { freePort, programPath } from './programs.js';

// The SDK must never look for a machine's role, here or in a server that a test starts.
process.env.AWS_EC2_METADATA_DISABLED = 'true';
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';

const BUCKET = 'purser';
const identity = (name, actions) => ({
  name,
  actions,
  credentials: [{ accessKey: name, secretKey: `${name}-secret` }],
});

/** Polls until `attempt` stops throwing. */
export async function eventually(attempt, seconds = 90) {
  for (const deadline = Date.now() + seconds * 1000; ; await sleep(100)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** SeaweedFS on loopback, with one empty bucket and the identities `owner` and `reader`. */
export async function startSeaweed() {
  const identities = [identity('owner', ['Admin', 'Read', 'Write', 'List']), identity('reader', ['Read', 'List'])];
  const folder = folderWith({ 's3.json': JSON.stringify({ identities }) });
  const ports = {};
  for (const name of ['master', 'volume', 'filer', 's3'].flatMap((part) => [`${part}.port`, `${part}.port.grpc`])) {
    let port = await freePort();
    while (Object.values(ports).includes(port)) port = await freePort();
    ports[name] = port;
  }
  const flags = {
    ...ports,
    dir: folder,
    ip: '127.0.0.1',
    'ip.bind': '127.0.0.1',
    'master.telemetry': false,
    'master.peers': 'none',
    'master.volumeSizeLimitMB': 512,
    'volume.max': 32,
    'filer.localSocket': join(folder, 'filer.sock'),
    s3: true,
    's3.config': join(folder, 's3.json'),
    's3.localSocket': join(folder, 's3.sock'),
    's3.port.iceberg': 0,
  };
  const args = ['server', ...Object.entries(flags).map(([name, value]) => `-${name}=${value}`)];
  // Growing seven volumes at once, as is the default, holds up the first writes for ten seconds.
  const env = { ...process.env, WEED_MASTER_VOLUME_GROWTH_COPY_1: '1' };
  const child = spawn(programPath('weed'), args, { cwd: folder, env, stdio: ['ignore', 'ignore', 'pipe'] });
  const exited = once(child, 'exit');
  let log = '';
  child.stderr.on('data', (text) => (log = (log + text).slice(-4000)));

  const endpoint = `http://127.0.0.1:${ports['s3.port']}`;
  const credentials = { accessKeyId: 'owner', secretAccessKey: 'owner-secret' };
  const client = new S3({ endpoint, credentials, region: 'us-east-1', forcePathStyle: true, maxAttempts: 1 });
  const stop = async () => {
    client.destroy();
    child.kill('SIGKILL');
    await exited;
  };
  try {
    await eventually(() => client.createBucket({ Bucket: BUCKET }));
    await eventually(() => client.putObject({ Bucket: BUCKET, Key: 'ready', Body: 'ready' }));
  } catch (cause) {
    await stop();
    throw new Error(`SeaweedFS did not start:\n${log}`, { cause });
  }

  const s3 = { bucket: BUCKET, endpoint, path_style: true, access_key_id: 'owner', secret_access_key: 'owner-secret' };
  return {
    s3,
    stop,
    /** The variables that point the command at the bucket. */
    env: (changes = {}) =>
      Object.fromEntries([
        ['AWS_EC2_METADATA_DISABLED', 'true'],
        ...Object.entries({ ...s3, ...changes }).map(([name, value]) => [
          `PURSER_BLOBS_S3_${name.toUpperCase()}`,
          String(value),
        ]),
      ]),
    client,
    objects: async (Prefix) => (await client.listObjectsV2({ Bucket: BUCKET, Prefix })).Contents ?? [],
    uploads: async (Prefix) => (await client.listMultipartUploads({ Bucket: BUCKET, Prefix })).Uploads ?? [],
  };
}
