import { expect, test } from 'vitest';
import { Echo } from '../../src/engine/transcript/echo.js';

test.each([
  [' w w w   <\nout\n', 'out\n'],
  [' ok\nout\n', 'ok\nout\n'],
  ['\n$ echo x w w w\nout\n', 'out\n'],
])('after an echo that was read back, %j leaves %j', (text, kept) => {
  expect(new Echo('$', 'echo x w w w', false, true).removeFrom(text)).toBe(kept);
});
