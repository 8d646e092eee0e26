import fc from 'fast-check';
import { expect, test } from 'vitest';
import { asksOutright, choicesIn } from '../../src/detect/asking.js';
import { isSamePrompt } from '../../src/detect/wording.js';
import { whyNoReply } from '../../src/input/line-guard.js';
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
    ],
  ],
  [false, ['int main();', 'Listening on 0.0.0.0:80', 'took 3 (of 4)']],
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

const ASKING = { prompt: 'Value:', isPassword: false, takesOneKey: false, comesAgain: false, inShell: true };

test.each([
  [
    {},
    ['Ada King', 'test', '', '/opt/app', 'a@b.example', '8080', 'make it blue'],
    ['ls', 'git status', 'foo --bar', 'a | b', './run'],
  ],
  [{ prompt: 'Go? [Y/n]' }, ['y', ' YES ', 'no', ''], ['yarn', 'node -v', 'ok']],
  [{ isPassword: true }, ['p|a;s$s', 'correct horse', '-x'], ['pwd', 'echo two']],
  [{ takesOneKey: true }, ['q', 'yes'], ['quit']],
  [{ inShell: false }, ['ls', 'Ada King'], ['print(x)', 'x = 1', 'drop table a;', '\\dt']],
  [{ comesAgain: true }, [], ['y']],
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
