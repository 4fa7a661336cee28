// What a process uses, as Linux tells it in /proc.
import { readdirSync, readFileSync } from 'node:fs';

const TICKS_A_SECOND = 100;

const statusMb = (pid, field) =>
  Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;

export const residentMb = (pid) => statusMb(pid, 'VmRSS');
export const peakResidentMb = (pid) => statusMb(pid, 'VmHWM');
export const openFiles = (pid) => readdirSync(`/proc/${pid}/fd`).length;

export function cpuSeconds(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
  return (Number(fields[11]) + Number(fields[12])) / TICKS_A_SECOND;
}
