import fc from 'fast-check';
import { expect, test } from 'vitest';
import { asksOutright } from '../../src/engine/detect/asking.js';
import { choicesIn } from '../../src/engine/detect/choices.js';
import { isLegend } from '../../src/engine/detect/legend.js';
import { hasContinuingSign, isSamePrompt } from '../../src/engine/detect/wording.js';
import { whyNoReply } from '../../src/engine/input/line-guard.js';
import { inPythonBlock } from '../../src/programs/python-blocks.js';

test.each([
  ['Continue [Y/n]', ['y', 'n']],
  ['Fortfahren (J/n): ', ['j', 'n']],
  ['Συνέχεια [ν/Ο] ', ['ν', 'ο']],
  ['Trust it (yes/no/[fingerprint])? ', ['yes', 'no', 'fingerprint']],
  ['Stage this hunk [y,n,q,?]? ', ['y', 'n', 'q', '?']],
  ['Continuer (o ou n) ', ['o', 'n']],
  ['replace a? [y]es, [n]o: ', ['y', 'yes', 'n', 'no']],
  ['Yes/No? ', ['yes', 'no']],
  ['saved to /usr/local', []],
  ['Name [guest]: ', []],
  ['Stage [y,n,/,e]? ', ['y', 'n', '/', 'e']],
  ['(enter ? for help) [Ynq?] ', ['y', 'n', 'q', '?']],
  ['What now (aArRq): ', ['a', 'r', 'q']],
  ['s)kip q)uit: ', ['s', 'skip', 'q', 'quit']],
  ['It exists [overwrite/skip]? ', ['overwrite', 'skip']],
  ['Stage (dev/prod): ', ['dev', 'prod']],
  ['Which [all/none/1 2]? ', ['all', 'none', '1', '2']],
  ['Date (dd/mm/yyyy): ', []],
  ['Datum (TT/MM/JJJJ)? ', []],
  ['Speed (km/h): ', []],
  ['Zone [Europe/Berlin]: ', []],
  ['Zone? [Australia/Sydney] ', []],
  ['Branch [origin/main]: ', []],
  ['Name [Lynda]: ', []],
])('%j offers %j', (line, choices) => {
  expect(choicesIn(line)).toEqual(choices);
});

test.each([
  [
    true,
    [
      '続行しますか？',
      'هل أنت متأكد؟',
      'Θέλετε να συνεχίσετε;',
      '¿Seguir con la instalación',
      'Weiter? (Vorgabe) [2]',
      'Date (dd/mm/yyyy)',
    ],
  ],
  [
    false,
    ['int main();', 'Listening on 0.0.0.0:80', 'took 3 (of 4)', 'served (HTTP/2)', 'sent (application/json)'],
  ],
])('asking outright is %s of each of %j', (asks, all) => {
  expect(all.map(asksOutright)).toEqual(all.map(() => asks));
});

test('no line makes the patterns throw', () => {
  const line = fc.array(fc.constantFrom('[', '(', 'a', 'ν', '/', ',', ' ', '?', ']', ')', ';', '\ud800'), {
    maxLength: 600,
  });
  fc.assert(
    fc.property(line, (parts) => typeof asksOutright(parts.join('')) === 'boolean'),
    { seed: 2 },
  );
});

test.each([
  ['(%i2)', '(%i1)', '6*7;', true],
  ['~/src/app λ', '~ λ', 'cd src/app', true],
  ['shop>', 'test>', 'use shop', true],
  ['confirm>', 'name>', 'bob', false],
  ['bob:', 'name:', 'bob', false],
  ['Last name:', 'name:', 'a', false],
])('%j after %j and the line %j has come back: %s', (prompt, before, line, cameBack) => {
  expect(isSamePrompt(prompt, { prompt: before, line })).toBe(cameBack);
});

test.each([
  ['[1] pry(main)*', '[1] pry(main)>', true],
  ['app:2|', 'app:1>', true],
  ['router#', 'router>', false],
  ['name?', 'name>', false],
  ['other*', 'app>', false],
])('%j after %j goes on with the statement: %s', (prompt, usual, goesOn) => {
  expect(hasContinuingSign(prompt, usual)).toBe(goesOn);
});

test.each([
  ['    a: Toggle all', true],
  ['Use ↑/↓ to move', true],
  ['(space to tick, enter to go on)', true],
  ['Size (Press ↑/↓ to move)', false],
  ['Enter a size', false],
])('%j is a legend: %s', (line, is) => {
  expect(isLegend([line], 0)).toBe(is);
});

const ASKING = {
  prompt: 'Value:',
  isPassword: false,
  takes: 'line',
  comesAgain: false,
  commands: { inShell: true },
};
const FIRST = { commands: undefined };

test.each([
  [
    {},
    ['Ada King', 'test', '', '/opt/app', 'a@b.example', '8080', 'make it blue'],
    ['ls', 'git status', 'foo --bar', 'a | b', './run'],
  ],
  [{ prompt: 'Go? [Y/n]' }, ['y', ' YES ', 'no', ''], ['yarn', 'node -v', 'ok']],
  [{ isPassword: true }, ['p|a;s$s', 'correct horse', '-x'], ['pwd', 'echo two']],
  [{ takes: 'key-or-field' }, ['q', 'yes'], ['quit']],
  [{ commands: { inShell: false } }, ['ls', 'Ada King'], ['print(x)', 'x = 1', 'drop table a;', '\\dt']],
  [{ comesAgain: true }, [], ['y']],
  [{ commands: { inShell: false, last: 'a(X).' } }, [';', 'Ada King'], ['Y is 6 * 7.', 'halt.']],
  [{ prompt: 'Repository (owner/repo):' }, ['ada/notes'], ['make', './run']],
  [{ prompt: 'Stage (dev/prod):' }, ['production'], ['deploy']],
  [{ ...FIRST, prompt: 'Name (first/last):' }, ['Ada King'], ['make all']],
  [FIRST, ['ls -l', 'yarn'], []],
  [{ ...FIRST, prompt: 'Go (y/n)?' }, ['y', 'no', 'ok', 'Yes, do it'], ['yarn', 'make all', 'yes | rm -i a']],
  [{ ...FIRST, prompt: 'Which [all/none/1 2 3]?' }, ['1 3', '4', 'all'], ['npm', 'make all']],
  [{ ...FIRST, takes: 'key' }, ['q', 'yes', 'quit'], ['yarn', 'make all']],
  [{ ...FIRST, takes: 'key-or-field', prompt: 'City?' }, ['Nice', 'New York'], ['yarn test']],
  [{ ...FIRST, takes: 'unknown', prompt: 'What for?' }, ['my app'], []],
  [{ ...FIRST, takes: 'key-or-field', prompt: 'Remove all?' }, ['y', 'all'], ['yarn', 'make all']],
  [{ ...FIRST, takes: 'key-or-field', prompt: 'λ' }, ['ls -l'], []],
])('at %j, %j are replies and %j are not', (changes, replies, others) => {
  const isReply = (line) => whyNoReply(line, { ...ASKING, ...changes }) === undefined;
  expect([replies.filter(isReply), others.filter(isReply)]).toEqual([replies, []]);
});

test.each([
  ['if a:\n  b', 'c', 'c', 'end-block'],
  ['if a:\n  b', 'else:', 'else:', 'type'],
  ['if a:\n  b', 'elsewhere()', 'elsewhere()', 'end-block'],
  ['if a:\n  b', '', '  c', 'skip'],
  ['if a:\n  b', '', 'c', 'type'],
  ['@cache', 'def f():', 'def f():', 'type'],
  ['x = [ # ]', '1]', '1]', 'type'],
  ['if a:\n  b = """(', '', '  c', 'type'],
  ['if a:\n  b = "("', 'c', 'c', 'end-block'],
])('after %j, the line %j before %j: %s', (statement, next, nextCode, step) => {
  expect(inPythonBlock(statement, next, nextCode)).toBe(step);
});
