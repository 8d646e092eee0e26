import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Redactor } from '../../src/engine/secrets/redactor.js';

function redacted(secrets, pieces) {
  const redactor = new Redactor();
  for (const secret of secrets) redactor.add(secret);
  return pieces.map((piece) => redactor.push(piece)).join('') + redactor.release();
}

test.each([
  [['hunter2'], 'a hunter2b', 'a [hidden]b'],
  [['hunter2'], 'hun\x1b[1mter2', '[hidden]\x1b[1m'],
  [['correct-horse'], 'correct\r\n-horse!', '[hidden]\r\n!'],
  [['1234'], '12\r\n34', '12\r\n34'],
  [['ab'], 'ab cab \x1b[1mab.', '[hidden] cab \x1b[1m[hidden].'],
  [['abcd', 'cdef'], 'abcdef', '[hidden]'],
  [['yes'], 'yes', 'yes'],
])('with the secrets %j, %j becomes %j', (secrets, text, kept) => {
  expect(redacted(secrets, [text])).toBe(kept);
});

test('no secret makes room for another', () => {
  const secrets = Array.from({ length: 300 }, (_, index) => `secret-${index}-x`);
  expect(redacted(secrets, [secrets.join(' ')])).toBe(secrets.map(() => '[hidden]').join(' '));
});

test('where the pieces end makes no difference', () => {
  const word = fc.constantFrom('correct-horse', 'correct', '-horse', 'c', ' ', '\r\n', '\x1b[31m');
  const property = fc.property(fc.array(word), fc.integer({ min: 1, max: 9 }), (words, size) => {
    const text = words.join('');
    const pieces = text.match(new RegExp(`.{1,${size}}`, 'gs')) ?? [];
    expect(redacted(['correct-horse'], pieces)).toBe(redacted(['correct-horse'], [text]));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('a start that was let out is drawn over when the rest of the secret comes', () => {
  const redactor = new Redactor();
  redactor.add('correct-horse');
  expect([redactor.push('a co'), redactor.release(), redactor.push('rrect-horse.')]).toEqual([
    'a ',
    'co',
    '\x1b[2D\x1b[2X[hidden].',
  ]);
});
