// Loaded into a server that is fed generated input. It ends the server before it can start a program, or connect to
// anything but the addresses in FENCE_ALLOWS.
import { ChildProcess } from 'node:child_process';
import { writeSync } from 'node:fs';
import { Socket } from 'node:net';

const allowed = process.env.FENCE_ALLOWS.split(',');
const { connect } = Socket.prototype;

function stop(attempt) {
  writeSync(2, `The server tried to ${attempt}.\n`);
  process.exit(1);
}

Socket.prototype.connect = function (...args) {
  const [first, second] = args.flat();
  const address = typeof first === 'object' ? (first.path ?? `${first.host}:${first.port}`) : `${second}:${first}`;
  if (!allowed.includes(address)) stop(`connect to ${address}`);
  return connect.apply(this, args);
};

ChildProcess.prototype.spawn = ({ file }) => stop(`start ${file}`);
