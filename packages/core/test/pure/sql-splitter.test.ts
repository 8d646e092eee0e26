import { expect, test } from 'vitest';
import { statementsIn } from '../../src/programs/sql-splitter.js';

test.each([
  ['postgres', ["select 'a;''b', \"c;\"", 'select $x$;$$;$x$', "select E'\\';'", "select '\\'"]],
  [
    'postgres',
    ['select /* a /* ; */ ; */ 1 -- ;\n+ 2', 'create rule r as on insert to t do (select 1; select 2)'],
  ],
  [
    'postgres',
    [
      'create function f() returns int begin atomic select case when true then 1 end; select 2; end',
      'begin',
      'end',
    ],
  ],
  ['mysql', ["select 'a\\';', `b;` # ;\n+ 1", 'select 1 --1']],
  [
    'sqlite',
    [
      'create trigger g after update on t begin\nselect case 1 when 1 then 2 end;\nselect 2;\nend',
      'select [a;], 4\n/ 2',
    ],
  ],
])('%s has the statements %j', (dialect, statements) => {
  expect(statementsIn(`${statements.join(';')};`, dialect).map(({ text }) => text)).toEqual(statements);
});

test.each([
  [
    'postgres',
    'select 1 \\g\n\\dt\nselect \\echo a\n2; drop \\r\n-- end',
    ['select 1', '\\dt', '\\echo a', 'select \n2', '\\r'],
  ],
  [
    'mysql',
    'use shop\ndelimiter //\nbegin; end//\nselect 1\\G',
    ['use shop', 'delimiter //', 'begin; end', 'select 1'],
  ],
  ['sqlite', '.print a;b\nselect 1\ngo\nselect\n.5', ['.print a;b', 'select 1', 'select\n.5']],
])("%s takes its client's own commands in %j", (dialect, text, statements) => {
  expect(statementsIn(text, dialect).map((one) => one.text.trim())).toEqual(statements);
});
