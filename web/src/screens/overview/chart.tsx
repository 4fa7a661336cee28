import type { Reply } from '../../api';

type Period = Reply<'audit_activity'>['periods'][number];

/** From the bottom of a bar up. Trouble stands on the axis, where small amounts can be compared. */
const STACK = ['failed', 'refused', 'unknown', 'ok'] as const;
export const OUTCOMES = ['ok', 'refused', 'failed', 'unknown'] as const;

const LABELS = {
  hour: new Intl.DateTimeFormat(undefined, { hour: '2-digit', minute: '2-digit' }),
  day: new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', timeZone: 'UTC' }),
};
const AMOUNT = new Intl.NumberFormat(undefined, { notation: 'compact', maximumSignificantDigits: 3 });
const [TOP, BASE, HEIGHT] = [8, 108, 128];
const LABEL_EVERY = 6;

/** A round number, not below the amount, whose half is whole. */
function ceilingOf(amount: number): number {
  const step = 2 * 10 ** Math.max(0, Math.floor(Math.log10(amount / 2)));
  return Math.max(2, Math.ceil(amount / step) * step);
}

/** Widths are percentages and heights are pixels, so the text keeps its size on any screen. */
export function Chart({ periods, by }: { periods: Period[]; by: keyof typeof LABELS }) {
  const sum = ({ events }: Period, outcomes: readonly (keyof Period['events'])[]) =>
    outcomes.reduce((total, outcome) => total + events[outcome], 0);
  const most = ceilingOf(Math.max(...periods.map((period) => sum(period, STACK))));
  const y = (amount: number) => BASE - (amount / most) * (BASE - TOP);
  const across = (slots: number) => `${(slots / periods.length) * 100}%`;
  const labelOf = ({ start }: Period) => LABELS[by].format(new Date(start));
  const describe = (period: Period) =>
    `${labelOf(period)}: ${OUTCOMES.map((outcome) => `${period.events[outcome].toLocaleString()} ${outcome}`).join(', ')}`;

  return (
    <div className="chart">
      <svg width="100%" height={HEIGHT} role="img" aria-label={`Bar chart of events by ${by}. The figures follow.`}>
        {[0, most / 2, most].map((amount) => (
          <g key={amount}>
            <line x1="0" x2="100%" y1={y(amount)} y2={y(amount)} />
            <text x="-6" y={y(amount) + 4} textAnchor="end">
              {AMOUNT.format(amount)}
            </text>
          </g>
        ))}
        {periods.map((period, index) => (
          <g key={period.start}>
            <title>{describe(period)}</title>
            {STACK.map((outcome, level) => (
              <rect
                key={outcome}
                className={`series-${outcome}`}
                x={across(index + 0.15)}
                width={across(0.7)}
                y={y(sum(period, STACK.slice(0, level + 1)))}
                height={BASE - y(period.events[outcome])}
              />
            ))}
            {index % LABEL_EVERY === LABEL_EVERY / 2 && (
              <text x={across(index + 0.5)} y={HEIGHT - 3} textAnchor="middle">
                {labelOf(period)}
              </text>
            )}
          </g>
        ))}
      </svg>
      <ul className="unseen" aria-label={`Events by ${by}`}>
        {periods.map((period) => (
          <li key={period.start}>{describe(period)}</li>
        ))}
      </ul>
    </div>
  );
}
