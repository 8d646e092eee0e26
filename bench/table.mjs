const shown = (value, unit) => `${Math.abs(value) < 10 ? value.toFixed(2) : Math.round(value)} ${unit}`;

export const HEADING = '| work | shuck | beside | ratio | target |\n| --- | --- | --- | --- | --- |';

/** The target is one of: a `ratio` to the floor, the `most` that the value may be, or the most that it `adds`. */
export function row(work, value, { unit = 'ms', beside = '', floor, ratio, most, adds } = {}) {
  const [, target = '', isMissed] =
    [
      [ratio, `${ratio}`, value / floor > ratio],
      [most, `${most} ${unit}`, value > most],
      [adds, `${adds} ${unit} more`, value - floor > adds],
    ].find(([limit]) => limit !== undefined) ?? [];
  const compared = floor ? [`${beside}: ${shown(floor, unit)}`, (value / floor).toFixed(2)] : ['', ''];
  console.log(
    `| ${[work, shown(value, unit), ...compared, isMissed ? `${target}, missed` : target].join(' | ')} |`,
  );
}
