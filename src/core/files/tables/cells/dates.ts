import { isDay } from '../../../kernel/standalone.js';

const MAX_LENGTH = 60;
const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const TIME = /(?:T|,? +)(\d{1,2}):(\d{2})(?::(\d{2})(\.\d+)?)?(?:\s?([ap])m)?$/i;
const YEAR_FIRST = /^(?<year>\d{4})([-/.])(?<month>\d{1,2})\2(?<day>\d{1,2})$/;
const DAY_THEN_NAME = /^(?<day>\d{1,2})[-. ] ?(?<month>[a-z]{3,9})[-., ] ?(?<year>\d{4}|\d{2})$/i;
const NAME_THEN_DAY = /^(?<month>[a-z]{3,9})\.? (?<day>\d{1,2}),? (?<year>\d{4})$/i;
const DAY_FIRST = /^(?<day>\d{1,2})([-/.]) ?(?<month>\d{1,2})\2 ?(?<year>\d{4}|\d{2})$/;
const MONTH_FIRST = /^(?<month>\d{1,2})([-/.]) ?(?<day>\d{1,2})\2 ?(?<year>\d{4}|\d{2})$/;
/** A year of two digits is from 1950 to 2049, as in Windows. */
const FIRST_SHORT_YEAR = 50;
const DAY_MS = 86_400_000;

/** `YYYY-MM-DD`, and `Thh:mm:ss` if the text has a time, if it is a date in this order. */
export function dateText(text: string, order: 'dmy' | 'mdy'): string | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  const parts = partsOf(text, order);
  if (!parts) return undefined;
  const { year = '', month = '', day = '' } = parts;
  const named = MONTHS.findIndex((name) => name.startsWith(month.toLowerCase())) + 1;
  const century = year.length > 2 ? '' : Number(year) < FIRST_SHORT_YEAR ? '20' : '19';
  const date = `${century}${year}-${twoDigits(named || month)}-${twoDigits(day)}`;
  if (!isDay(date)) return undefined;

  const [, hour, minute = '', second = '00', fraction = '', half] = TIME.exec(text) ?? [];
  if (hour === undefined) return date;
  if (Number(hour) > (half ? 12 : 23) || Number(minute) > 59 || Number(second) > 59) return undefined;
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : hour;
  return `${date}T${twoDigits(hours)}:${minute}:${second}${fraction}`;
}

/** Such a date could also start with its year. */
export function hasShortYear(text: string): boolean {
  return text.length <= MAX_LENGTH && partsOf(text, 'dmy')?.year?.length === 2;
}

/** Adds the zone's offset to a local time. Returns `undefined` for a time that a clock change skips or repeats. */
export function withOffset(local: string, clock: Intl.DateTimeFormat): string | undefined {
  const offsetAt = (moment: number) => /[+-]\d\d:\d\d$/.exec(clock.format(moment))?.[0] ?? '+00:00';
  const near = Date.parse(`${local}Z`);
  const offsets = [...new Set([offsetAt(near - DAY_MS), offsetAt(near + DAY_MS)])];
  const [offset, another] = offsets.filter((one) => offsetAt(Date.parse(local + one)) === one);
  return offset === undefined || another !== undefined ? undefined : local + offset;
}

export function clockOf(timeZone: string): Intl.DateTimeFormat {
  return new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
}

function partsOf(text: string, order: 'dmy' | 'mdy'): Partial<Record<string, string>> | undefined {
  const date = text.replace(TIME, '');
  const numeric = order === 'dmy' ? DAY_FIRST : MONTH_FIRST;
  return (YEAR_FIRST.exec(date) ?? numeric.exec(date) ?? DAY_THEN_NAME.exec(date) ?? NAME_THEN_DAY.exec(date))?.groups;
}

function twoDigits(value: string | number): string {
  return String(value).padStart(2, '0');
}
