import {chart} from './charts.js';
import {ask, byId, copyable, counted, duration, el, fill, keyText, notice, percent, short, whole} from './text.js';

const STATES = {loading: ['Loading tables', 'warn'], joining: ['Joining', 'good'], stopped: ['Stopped', 'bad']};
const SIDES = ['both', 'left_only', 'right_only'];
const JOIN_COLOURS = ['both', 'right_only', 'left_only', 'bad'];
const tag = (text, kind) => el('span', `tag ${kind}`, text);

let charts;
let keyRows = new Map();

function showState(text, kind) {
  fill(byId('state'), text);
  byId('state').className = `pill ${kind}`;
}

function showFigure(id, figure, note) {
  fill(byId(id), figure);
  fill(byId(`${id}-note`), note);
}

function showStatus(status, seconds) {
  const latest = status.history.at(-1);
  const rates = status.joins.map((join, i) => ({name: join.name, rate: latest?.matchRates[i]}));
  const [worst] = rates.filter(join => join.rate != null).sort((a, b) => a.rate - b.rate);
  document.title = [worst && percent(worst.rate), status.name, 'kmerge'].filter(Boolean).join(' · ');
  fill(byId('name'), status.name);
  fill(byId('flow'), `${[status.stream, ...status.joins.map(join => join.table)].join(' + ')} → ${status.output}`);
  byId('try').hidden = !status.offersTryAJoin;
  showState(...STATES[status.state]);
  notice(byId('problem'), status.problem);

  showFigure('matched', percent(worst?.rate),
      !worst ? 'no readings just now' : rates.length > 1 ? `in ${worst.name}, the lowest` : 'of the latest readings');
  showFigure('rate', short(latest?.readings), `${whole(status.readings)} in ${duration((status.now - status.startedAt) / 1000)}`);
  showFigure('waiting', whole(status.waiting), `for up to ${Math.max(...status.joins.map(join => join.waitSeconds))} s each`);
  showFigure('lag', whole(status.lag), `offsets of ${status.stream} to go`);

  const shape = JSON.stringify(rates.map(join => join.name));
  if (charts?.shape !== shape) charts = {shape, draws: makeCharts(status.joins)};
  const from = Math.max(status.now - seconds * 1000, Math.min(status.startedAt, status.now - 10_000));
  charts.draws.forEach(draw => draw(status.history, from, status.now));
  fill(byId('joins'), status.joins.map(joinCard));
  // The CSP allows no style attribute, only styles set from a script.
  byId('joins').querySelectorAll('[data-share]').forEach(part => part.style.flexGrow = part.dataset.share);
}

function makeCharts(joins) {
  const [matches, throughput] = ['match-chart', 'rate-chart'].map(byId);
  [matches, throughput].forEach(box => box.replaceChildren());
  return [
    chart(matches, joins.map((join, i) => ({
      label: join.name, colour: JOIN_COLOURS[i % JOIN_COLOURS.length], value: point => point.matchRates[i],
    })), {format: percent, range: low => [Math.max(0, Math.min(0.95, 1 - 1.5 * (1 - (low ?? 0)))), 1]}),
    chart(throughput, [
      {label: 'readings/s', colour: 'right_only', value: point => point.readings},
      {label: 'dead letters/s', colour: 'left_only', value: point => point.letters},
    ], {format: short, range: (low, high) => [0, 1.15 * (high || 1)]}),
  ];
}

function joinCard(join) {
  const fact = (name, scope, ...value) => el('div', '', el('dt', '', `${name} `, el('small', '', scope)), el('dd', '', ...value));
  const sides = SIDES.filter(side => join.rows[side] > 0);
  const misses = Object.entries(join.misses).filter(([, count]) => count > 0).sort();
  const repeats = join.size?.mostRepeated ?? [];
  const share = join.isBroadcast ? 'on the first partition’s copy' : 'this copy';
  const part = side => {
    const span = el('span', side);
    span.dataset.share = join.rows[side];
    return span;
  };
  return el('section', 'card join',
      el('div', 'heading',
          el('h2', '', join.name, ' ', el('small', '', `${join.how} join${join.on.length ? ` on ${join.on.join(', ')}` : ''}`)),
          el('p', 'quiet', sides.map(side => el('span', `count ${side}`, `${whole(join.rows[side])} ${side}`)), el('small', '', 'this copy'))),
      el('div', 'bar', sides.map(part)),
      el('dl', 'facts',
          fact('Table rows', share, join.size ? whole(join.size.rows) : 'counting…'),
          fact('Repeated keys', share, whole(join.size?.repeatedKeys)),
          fact('Newest row', 'whole job', join.tableAgeSeconds == null ? '–' : `${duration(join.tableAgeSeconds)} ago`),
          fact('Table lag', 'whole job', whole(join.tableLag))),
      misses.length > 0 && el('p', 'list', el('span', 'quiet', 'Dead letters of this copy'),
          misses.map(([reason, count]) => tag(`${whole(count)} ${reason}`, reason))),
      repeats.length > 0 && el('p', 'list repeats', el('span', 'quiet', 'Most repeated'),
          repeats.map(repeat => el('span', 'tag', keyText(repeat.key), ` × ${whole(repeat.rows)}`))));
}

function showUnmatched({report, time, problem, now}) {
  const age = time && now - time > 10_000 ? ` · as of ${duration((now - time) / 1000)} ago` : '';
  const {letters, keys, unlisted} = report?.totals ?? {};
  const part = keys > report?.top.length ? `, the top ${report.top.length} shown` : '';
  const totals = keys ? `${counted(letters, 'dead letter')} under ${unlisted ? 'more than ' : ''}${counted(keys, 'key')}${part}` : '';
  fill(byId('unmatched-note'), problem ?? totals + age);
  if (!report) return;
  const list = byId('unmatched');
  const namesJoins = new Set(report.top.map(miss => miss.join).filter(Boolean)).size > 1;
  // A key keeps its element, and so stays open and focused while its counts change.
  keyRows = new Map(report.top.map(miss => {
    const id = JSON.stringify([miss.join, miss.key, miss.reason, miss.replay]);
    return [id, showKey(keyRows.get(id) ?? el('details', '', el('summary'), el('div', 'more')), miss, namesJoins, now)];
  }));
  const rows = [...keyRows.values()];
  if (rows.length === 0) {
    fill(list, el('p', 'empty', el('b', '', 'Nothing is unmatched.'), ' A reading that finds no partner shows here, with the reason.'));
  } else if (rows.length !== list.children.length - 1 || rows.some((row, i) => row !== list.children[i + 1])) {
    const titles = ['Key', 'Reason', 'Count', 'First seen', 'Last seen', 'Now'];
    list.replaceChildren(el('div', 'titles', titles.map(title => el('span', '', title))), ...rows);
  }
}

function showKey(row, miss, namesJoins, now) {
  const ago = (label, time) => {
    const span = el('span', 'quiet when', el('span', 'narrow', `${label} `), `${duration((now - time) / 1000)} ago`);
    span.title = new Date(time).toLocaleString();
    return span;
  };
  const item = (name, value) => [el('span', 'quiet', name), value];
  fill(row.firstChild,
      el('span', '', keyText(miss.key), namesJoins && miss.join && el('small', '', ` in ${miss.join}`)),
      el('span', '', tag(miss.reason, miss.reason)),
      el('span', 'number', whole(miss.count)),
      ago('first', miss.firstSeen),
      ago('last', miss.lastSeen),
      el('span', 'advice', miss.resolvable ? tag(`would ${miss.reason === 'bad_record' ? 'be joined' : 'match'}: replay it`, 'good')
          : miss.suggestion != null ? ['did you mean ', keyText(miss.suggestion), '?'] : el('span', 'quiet', 'still misses')));
  fill(row.lastChild,
      item('Why it missed', el('span', '', miss.detail)),
      miss.sample != null && item('Sample', el('pre', '', miss.sample)),
      miss.replay != null && item(miss.resolvable ? 'Replay' : 'Once mended', copyable(miss.replay)));
  return row;
}

/** Repeats a refresh while the page can be seen, so that a forgotten tab costs the job nothing. */
async function keepFresh(pause, refresh) {
  for (;;) {
    if (!document.hidden) await refresh();
    await new Promise(resume => setTimeout(resume, pause));
  }
}

const patiently = () => ({signal: AbortSignal.timeout(10_000)});

async function refreshStatus() {
  const seconds = byId('span').querySelector(':checked').value;
  try {
    showStatus(await ask(`status?seconds=${seconds}`, patiently()), seconds);
    document.body.classList.remove('stale');
  } catch (error) {
    showState('Not connected', 'bad');
    notice(byId('problem'), `${error.message} This page keeps trying.`);
    document.title = 'Not connected · kmerge';
    document.body.classList.add('stale');
  }
}

byId('span').onchange = refreshStatus;
keepFresh(1000, refreshStatus);
keepFresh(2000, () => ask('unmatched', patiently()).then(showUnmatched, error => fill(byId('unmatched-note'), error.message)));
