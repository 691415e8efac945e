import uPlot from './uplot.js';

const HEIGHT = 170;
const FONT = '11px system-ui, sans-serif';
const CLOCK = new Intl.DateTimeFormat('en-GB', {timeStyle: 'medium'});
const colour = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/**
 * Draws lines over time, as wide as their box, and returns the function that gives them their points.
 * A line is {label, colour, value: point => number}.
 */
export function chart(box, lines, {format, range}) {
  let shown = [0, 1];
  const axis = {
    font: FONT,
    stroke: () => colour('quiet'),
    ticks: {show: false},
    grid: {stroke: () => colour('line'), width: 1},
  };
  const time = (seconds, step) => CLOCK.format(seconds * 1000).slice(0, step < 60 ? 8 : 5);
  const plot = new uPlot({
    width: box.clientWidth,
    height: HEIGHT,
    padding: [8, 4, 0, 0],
    legend: {markers: {stroke: (_, series) => `var(--${lines[series - 1]?.colour})`}},
    cursor: {y: false, drag: {x: false}},
    scales: {x: {range: () => shown}, y: {range: (_, low, high) => range(low, high)}},
    axes: [
      {...axis, size: 26, space: 90, grid: {show: false}, values: (_, ticks, i, space, step) => ticks.map(t => time(t, step))},
      {...axis, size: 46, space: 28, values: (_, ticks) => ticks.map(format)},
    ],
    series: [
      {label: 'time', class: 'clock', value: (_, seconds) => seconds == null ? '' : time(seconds, 1)},
      ...lines.map((line, i) => ({
        label: line.label,
        width: 2,
        stroke: () => colour(line.colour),
        fill: i === 0 ? () => `${colour(line.colour)}1f` : undefined,
        points: {show: false},
        value: (_, value) => value == null ? '' : format(value),
      })),
    ],
  }, [[], ...lines.map(() => [])], box);

  new ResizeObserver(() => plot.setSize({width: box.clientWidth, height: HEIGHT})).observe(box);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => plot.redraw());

  return (points, from, until) => {
    shown = [from / 1000, until / 1000];
    plot.setData([points.map(point => point.time / 1000), ...lines.map(line => points.map(line.value))]);
  };
}
