// A made-up console behind a link that delays, splits and drops bytes, on a fake clock.
import { StringDecoder } from 'node:string_decoder';

export const PROMPT = 'sw1# ';
const WINDOW = 40;

/** How an editor shows the character that it has just added to `line`. */
const ECHOES = {
  plain: (key) => key,
  coloured: (key) => `\x1b[1;3${key.codePointAt(0) % 7}m${key}\x1b[m`,
  suggesting: (key, line) => `\x1b[K${key}${line.length < 8 ? '\x1b[90mnext\x1b[m\b\b\b\b' : ''}`,
  scrolling: (key, line) =>
    line.length > WINDOW && line.length % 10 === 1
      ? `\r\x1b[K${PROMPT}$${line.slice(10 - WINDOW).join('')}`
      : key,
};
export const EDITORS = Object.keys(ECHOES);

/** Gives what takes the console's keys. It notes each line that it runs in `entered`. */
function openConsole({ editor, longest = Infinity, logsEvery = Infinity }, print, entered) {
  let line = [];
  let keys = 0;
  print(PROMPT);
  const startLine = (output) => {
    print(`\x1b[K\r\n${output}${PROMPT}`);
    line = [];
  };
  const add = (key) => {
    if ((key < ' ' && key !== '\t') || line.length >= longest) return;
    line.push(key);
    print(ECHOES[editor](key, line));
    if (++keys % logsEvery === 0) print('\r\n%LINK-3-UPDOWN: Gi0/1 changed state\r\n');
  };
  const actions = {
    '\r': () => startLine(`ran ${entered.push(line.join(''))}\r\n`),
    '\x15': () => startLine(''),
    '\x7f': () => print(line.pop() ? '\b \b' : ''),
  };
  return (key) => (actions[key] ?? add)(key);
}

/** Bytes arrive in order, each piece after its own delay. */
function link(clock, random, { mostDelayMs, mostPiece }, deliver) {
  const waiting = [];
  const next = () =>
    clock.after(1 + random() * mostDelayMs, () => {
      deliver(Buffer.from(waiting.splice(0, 1 + Math.floor(random() * mostPiece))));
      if (waiting.length > 0) next();
    });
  return (bytes) => {
    if (waiting.length === 0 && bytes.length > 0) next();
    for (const byte of bytes) waiting.push(byte);
  };
}

/** ssh takes a tilde that follows a line end for its escape, and passes on only what comes after it. */
function sshEscapes() {
  let last = 13;
  return (byte) => {
    const isEscape = byte === 126 && (last === 13 || last === 10);
    last = byte;
    return isEscape;
  };
}

export function lossyConsole(clock, random, habits, entered) {
  return ({ onText }) => {
    const [toText, toKeys] = [new StringDecoder(), new StringDecoder()];
    const send = link(clock, random, habits, (bytes) => onText(toText.write(bytes)));
    const press = openConsole(habits, (text) => send(Buffer.from(text)), entered);
    const receive = link(clock, random, habits, (bytes) => [...toKeys.write(bytes)].forEach(press));
    const isEscape = sshEscapes();
    const { dropRate, bufferBytes = Infinity } = habits;
    // A reader that has never echoed is taken for one that does not, so the first line gets through.
    const isDropped = () => entered.length > 0 && random() < dropRate;
    const write = (bytes) =>
      receive([...bytes].filter((byte, at) => !isEscape(byte) && at < bufferBytes && !isDropped()));
    return { traits: { kernelTells: false }, queuedBytes: 0, write, drain() {}, setPaused() {} };
  };
}
