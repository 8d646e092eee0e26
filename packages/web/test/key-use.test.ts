import { expect, test } from 'vitest';
import { useOf } from '../page/terminal/key-use.js';

function eventOf(chord, code) {
  const [key, ...held] = chord.split('+').reverse();
  const modifiers = ['ctrl', 'shift', 'alt', 'meta'].map((name) => [`${name}Key`, held.includes(name)]);
  return { key, code: code ?? `Key${key.toUpperCase()}`, ...Object.fromEntries(modifiers) };
}

test.each([
  ['a', {}, 'type'],
  ['ctrl+alt+@', {}, 'type'],
  ['ctrl+c', {}, 'type'],
  ['ctrl+c', { hasSelection: true, hasControl: true }, 'copy'],
  ['ctrl+с', { hasSelection: true, code: 'KeyC' }, 'copy'],
  ['ctrl+shift+C', { hasControl: true }, 'copy'],
  ['ctrl+v', { hasControl: true }, 'browser'],
  ['shift+Insert', { hasControl: true }, 'browser'],
  ['ctrl+r', {}, 'browser'],
  ['ctrl+r', { hasControl: true }, 'type'],
  ['ctrl+f', {}, 'search'],
  ['ctrl+f', { hasControl: true }, 'type'],
  ['alt+ArrowLeft', {}, 'browser'],
  ['ArrowDown', {}, 'pan'],
  ['ArrowDown', { isAsked: true }, 'type'],
  ['shift+PageUp', { hasControl: true }, 'scroll-back'],
  ['a', { takesKeys: false }, 'browser'],
  ['meta+c', { isMac: true, hasSelection: true }, 'copy'],
  ['meta+v', { isMac: true, hasControl: true }, 'browser'],
  ['ctrl+c', { isMac: true, hasSelection: true }, 'type'],
  ['ctrl+v', { isMac: true, hasControl: true }, 'type'],
  ['alt+ç', { isMac: true }, 'type'],
])('%s with %j is for: %s', (chord, { code, ...context }, use) => {
  expect(useOf(eventOf(chord, code), { takesKeys: true, ...context })).toBe(use);
});
