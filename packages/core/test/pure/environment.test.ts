import { expect, test } from 'vitest';
import { environmentFor } from '../../src/launch/environment.js';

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
