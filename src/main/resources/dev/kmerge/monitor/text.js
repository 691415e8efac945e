// Builds elements and words figures. Strings become text nodes only, so users' text is never read as markup.

export const byId = id => document.getElementById(id);

export function el(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.flat().filter(child => child != null && child !== false));
  return element;
}

/** Changes an element only where it differs, so that a selection in it outlives a refresh. */
export function fill(element, ...children) {
  const fresh = element.cloneNode(false);
  fresh.append(...el('div', '', ...children).childNodes);
  if (!fresh.isEqualNode(element)) element.replaceChildren(...fresh.childNodes);
}

export function notice(element, text) {
  element.hidden = !text;
  fill(element, text);
}

const UNSEEN = /(^ +| +$| {2,}|[^\S ]|[\p{C}\p{Default_Ignorable_Code_Point}])/u;
const MARKS = {' ': '␣', '\t': '\\t', '\n': '\\n', '\r': '\\r'};
const mark = char => MARKS[char] ?? `\\u{${char.codePointAt(0).toString(16)}}`;

/** A key, with the characters marked that one would otherwise not see. */
export function keyText(key) {
  if (key == null || key === '') return el('span', 'absent', key == null ? 'no key' : 'empty');
  return el('code', 'key', key.split(UNSEEN).map((part, i) => i % 2 ? el('mark', '', [...part].map(mark).join('')) : part));
}

const WHOLE = new Intl.NumberFormat('en');
const SHORT = new Intl.NumberFormat('en', {notation: 'compact', maximumSignificantDigits: 3});

export const whole = n => n == null ? '–' : WHOLE.format(n);
export const short = n => n == null ? '–' : SHORT.format(n);
export const counted = (n, noun) => `${whole(n)} ${noun}${n === 1 ? '' : 's'}`;

/** Rounded down, so that 100% means no miss at all. */
export const percent = share => share == null ? '–' : `${Math.floor(share * 1000 + 1e-9) / 10}%`;

export function duration(seconds) {
  const [size, unit] = [[86400, 'd'], [3600, 'h'], [60, 'min']].find(([size]) => seconds >= 2 * size) ?? [1, 's'];
  return `${Math.max(0, Math.floor(seconds / size))} ${unit}`;
}

/** Text with a button that copies it. Browsers offer no clipboard over plain HTTP but on loopback, so it is selected too. */
export function copyable(text) {
  const code = el('pre', '', text);
  const button = el('button', '', 'Copy');
  button.onclick = async () => {
    getSelection().selectAllChildren(code);
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(text);
    button.textContent = 'Copied';
    setTimeout(() => button.textContent = 'Copy', 1500);
  };
  return el('div', 'copyable', code, button);
}

/** The JSON of an answer; an error with the server's sentence where it refuses. */
export async function ask(path, options) {
  const answer = await fetch(path, options).catch(() => {
    throw new Error('kmerge does not answer.');
  });
  if (!answer.ok) throw new Error(await answer.text());
  return answer.json();
}
