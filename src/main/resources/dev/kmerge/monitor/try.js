import {ask, byId, copyable, counted, el, fill, keyText, notice, whole} from './text.js';

const SIDES = ['left', 'right'];
const LIMIT = byId('limit');

const files = {};
let columns;
let pairs = [];
let latest = 0;

function showProblem(sentence) {
  notice(byId('problem'), sentence);
  byId('result').hidden = Boolean(sentence);
  if (sentence) byId('how').querySelectorAll('b').forEach(count => fill(count));
}

async function take(side, file) {
  if (file.size > LIMIT.dataset.megabytes * 1e6) {
    throw new Error(`${file.name} is over ${LIMIT.textContent}; join it with 'kmerge merge', which has no such limit.`);
  }
  const bytes = await file.arrayBuffer();
  try {
    files[side] = {name: file.name, text: new TextDecoder('utf-8', {fatal: true}).decode(bytes)};
  } catch {
    throw new Error(`${file.name} is not UTF-8 text; join it with 'kmerge merge --encoding'.`);
  }
  fill(byId(side).querySelector('p'), el('code', 'key', file.name));
}

/** Runs one request, whose answer or failure shows unless a later one has been made. */
async function attempt(request, show) {
  const mine = ++latest;
  try {
    const answer = await request();
    if (mine === latest) show(answer);
  } catch (error) {
    if (mine === latest) showProblem(error.message);
  }
}

const post = (path, body) => ask(path, {
  method: 'POST',
  headers: {'Content-Type': 'application/json'},
  body: JSON.stringify({...files, ...body}),
});

function choose(chosen) {
  attempt(async () => {
    await Promise.all(Object.entries(chosen).map(async ([side, file]) => take(side, await file)));
    byId('settings').hidden = true;
    notice(byId('problem'), null);
    return files.left && files.right && post('try/columns');
  }, answer => {
    if (!answer) return;
    columns = answer;
    SIDES.forEach(side => fill(byId(side).querySelector('p'),
        el('code', 'key', files[side].name), ` ${columns[side].join(', ')}`));
    byId('start').hidden = true;
    byId('settings').hidden = false;
    pairs = [];
    addPair();
  });
}

/** Starts from a column that both files have, as pandas does. */
function addPair() {
  const unused = side => columns[side].filter(name => !pairs.some(pair => pair[side] === name));
  const shared = unused('left').find(name => unused('right').includes(name));
  pairs.push(Object.fromEntries(SIDES.map(side => [side, shared ?? unused(side)[0] ?? columns[side][0]])));
  showPairs();
}

function showPairs() {
  byId('pairs').replaceChildren(...pairs.map(pair => {
    const [left, right] = SIDES.map(side => {
      const select = el('select', '', columns[side].map(name => new Option(name, name, false, name === pair[side])));
      select.ariaLabel = `${side}_on`;
      select.onchange = () => {
        pair[side] = select.value;
        join();
      };
      return select;
    });
    const remove = el('button', '', 'Remove');
    remove.onclick = () => {
      pairs = pairs.filter(other => other !== pair);
      showPairs();
    };
    return el('div', '', left, '=', right, pairs.length > 1 && remove);
  }));
  join();
}

function join() {
  attempt(() => post('try/join', {
    leftOn: pairs.map(pair => pair.left),
    rightOn: pairs.map(pair => pair.right),
    how: byId('how').querySelector(':checked').value,
  }), showResult);
}

function showResult(result) {
  showProblem(null);
  byId('how').querySelectorAll('input').forEach(how =>
      fill(how.parentNode.querySelector('b'), counted(result.rowsByHow[how.value], 'row')));
  const total = Object.values(result.rowsBySide).reduce((sum, count) => sum + count, 0);
  fill(byId('shown'), total > result.rows.length ? `the first ${whole(result.rows.length)} of ${whole(total)}` : '');
  fill(byId('counts'), Object.entries(result.rowsBySide).sort().map(([side, count]) => el('span', `count ${side}`, `${whole(count)} ${side}`)));
  fill(byId('rows'), el('table', '',
      el('thead', '', el('tr', '', result.columns.map(name => el('th', '', name)))),
      el('tbody', '', result.rows.map(row =>
          el('tr', row.at(-1), row.map(cell => el('td', '', cell ?? el('span', 'absent', 'null'))))))));
  fill(byId('notes'), result.notes.map(note => el('p', 'list', note)));
  const unlisted = result.repeatedKeys - result.mostRepeated.length;
  fill(byId('repeated'),
      result.repeatedKeys === 0 && el('p', 'quiet', 'None: no left row has more than one partner.'),
      result.mostRepeated.map(({key, rows, lines}) =>
          el('p', '', keyText(key), ` is on ${whole(rows)} rows: lines ${lines.join(', ')}${rows > lines.length ? ', …' : ''}`)),
      unlisted > 0 && el('p', 'quiet', `and ${whole(unlisted)} more`));
  fill(byId('topology'), copyable(result.topology));
}

for (const side of SIDES) {
  const zone = byId(side);
  const input = zone.querySelector('input');
  input.onchange = () => {
    if (input.files[0]) choose({[side]: input.files[0]});
    input.value = ''; // so that the same file, once mended, can be chosen again
  };
  zone.ondragover = event => {
    event.preventDefault();
    zone.classList.add('over');
  };
  zone.ondragleave = () => zone.classList.remove('over');
  zone.ondrop = event => {
    event.preventDefault();
    zone.classList.remove('over');
    const [first, second] = event.dataTransfer.files;
    if (first) choose(second ? {left: first, right: second} : {[side]: first});
  };
}

const example = async name => new File([await (await fetch(`example/${name}`)).blob()], name);
byId('example').onclick = () => choose({left: example('readings.csv'), right: example('stations.csv')});
byId('add').onclick = addPair;
byId('how').onchange = join;
