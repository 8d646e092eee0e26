import { expect, test } from 'vitest';
import { amidEcho, endOfEcho } from '../../src/engine/transcript/amid-echo.js';
import { Echo } from '../../src/engine/transcript/echo.js';
import { PromptFilter } from '../../src/engine/transcript/prompt-filter.js';
import { UnendedPrompt } from '../../src/engine/transcript/unended-prompt.js';

test.each([
  [' w w w   <\nout\n', 'out\n'],
  [' ok\nout\n', 'ok\nout\n'],
  ['\n$ echo x w w w\nout\n', 'out\n'],
])('after an echo that was read back, %j leaves %j', (text, kept) => {
  expect(new Echo('$', 'echo x w w w', false, true).removeFrom(text)).toBe(kept);
});

test("a job's line that joins the echo is kept, and a preview below the echo is not", () => {
  const keptOf = (fresh) => fresh.slice(0, endOfEcho(fresh, 'make all'));
  expect(amidEcho(keptOf('make alllog\n'), '#', 'make all', false)).toBe('log\n');
  expect(keptOf('make all\n// preview')).toBe('make all');
});

test('what a job prints around a prompt with no end mark is kept', () => {
  const prompt = new UnendedPrompt();
  const outputs = ['# ', 'log\n# ', '# ', '# log', '# ', '/tmp# '].map((text) =>
    prompt.outputIn(text, 'nonce'),
  );
  expect(outputs).toEqual(['', 'log\n', '', 'log', '', '']);
});

test.each([
  [true, 'log\nout\n'],
  [false, 'out\n'],
])('where the echo is plain (%s), what joins it is output and no hint', (isPlain, kept) => {
  let text = '';
  const filter = new PromptFilter((more) => (text += more));
  filter.expectEcho({ prompt: '#', isMarked: true }, 'make all', { isPlain });
  filter.add('make alllog\nout\n');
  expect(text).toBe(kept);
});
