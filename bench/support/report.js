/** Three significant digits, but a whole number is never rounded. */
export function figure(number) {
  const digits = Math.abs(number) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
  return number.toLocaleString('en-US', digits);
}

/** Markdown, with the keys of the rows as its headings. */
export function table(rows) {
  const text = (cell) => (typeof cell === 'number' ? figure(cell) : cell);
  const [headings, ...cells] = [Object.keys(rows[0]), ...rows.map((row) => Object.values(row).map(text))];
  const widths = headings.map((heading, at) => Math.max(3, heading.length, ...cells.map((row) => row[at].length)));
  const line = (row) => `| ${row.map((cell, at) => cell.padEnd(widths[at])).join(' | ')} |`;
  return [headings, widths.map((width) => '-'.repeat(width)), ...cells].map(line).join('\n');
}

/** A row of the table of targets. With `atMost`, less is better. */
export function target({ work, beside, measured, must, aim, unit = '×', atMost = false }) {
  const reaches = (bound) => (atMost ? measured <= bound : measured >= bound);
  const bound = (number) => `${atMost ? '≤ ' : ''}${number}${unit}`;
  return {
    Work: work,
    Beside: beside,
    Measured: figure(measured) + unit,
    'Must reach': bound(must),
    Aim: bound(aim),
    Reached: reaches(aim) ? 'the aim' : reaches(must) ? 'the must' : '**neither**',
  };
}

/** Progress goes to standard error, so that standard output is Markdown alone. */
export const note = (text) => console.error(`  ${text}`);
