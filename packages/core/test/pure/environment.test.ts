import { expect, test } from 'vitest';
import { environmentFor, withoutHistory } from '../../src/launch/environment.js';

const UTF_8 = expect.stringMatching(/\.UTF-8$/);

test.each([
  [{}, {}, { LANG: UTF_8 }],
  [{ LANG: 'POSIX' }, {}, { LANG: UTF_8 }],
  [{ LC_ALL: 'C', LANG: 'de_DE.UTF-8' }, {}, { LC_ALL: UTF_8, LANG: 'de_DE.UTF-8' }],
  [{ LANG: 'de_DE.UTF-8' }, {}, { LANG: 'de_DE.UTF-8' }],
  [{}, { LC_ALL: 'C' }, { LC_ALL: 'C' }],
])("the locale from the server's %j and the caller's %j", (own, added, expected) => {
  expect(environmentFor(own, added, '/')).toMatchObject(expected);
});

test.each([
  ['/opt/nu', ['-l'], true],
  ['pwsh', ['-NoLogo'], true],
  ['pwsh', ['-c', 'ls'], false],
  ['nu', ['build.nu'], false],
  ['bash', [], false],
])('%s %j gets an option against its history: %s', (command, args, gets) => {
  expect(withoutHistory(command, args).length > args.length).toBe(gets);
});
