// @module-tag any-probe
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { run } from '@shuck/core';
import { expect, test } from 'vitest';
import { SqlSession } from '../src/programs/sql.js';
import { needing, opened, scratch, told } from './helpers.js';

const ROW = 'insert into t values (1);';
const TRIGGER = 'create trigger g after delete on t begin select case when 1 then 2 end; end;';

// Each is checked against sqlite3 itself: the warning comes exactly when the row is lost.
needing('sqlite3').each([
  `begin;\n${ROW}`,
  `begin;\n${TRIGGER}\n${ROW}`,
  `begin;\n${TRIGGER.replaceAll(' ', '\n')}\n${ROW}`,
  `${TRIGGER}\n${ROW}`,
  `begin;\n${TRIGGER} ${ROW} end;`,
  `select 'x; begin; y';\n${ROW}`,
  `select 'it''s\n;begin;\n';\n${ROW}`,
  `select 1 as "a;begin;", 2 as [b;begin;]; -- ; begin;\n/* ;\nbegin; */ ${ROW}`,
  `begin;\n${ROW}\nselect '; commit;'; -- commit;`,
  `BEGIN\nimmediate /* now */ transaction named\n;\n${ROW}`,
  `begin;\n${ROW}\ncommit\n;`,
  `savepoint a;\nsavepoint b;\n${ROW}\nrelease b;`,
  `savepoint a;\nsavepoint b;\n${ROW}\nrelease savepoint "A";`,
  `begin; savepoint a; rollback to a;\n${ROW}`,
  `begin; ${ROW} select nothing from nowhere; commit;`,
  `begin;\n${ROW}\n.quit`,
  `begin;\n${ROW}\n.open :memory:`,
  `.print ; begin;\n${ROW}`,
  `select 1 as constructor; begin;\n${ROW}`,
  `begin;\n${ROW} select 1 as toString; commit;`,
])('sqlite3 is warned of a lost row, and only of that, after %j', async (input) => {
  const file = join(scratch(), 'db');
  const { note, waiting } = await run('sqlite3', [file], { input: `create table t(a);\n${input}` });
  const isLost = execFileSync('sqlite3', [file, 'select count(*) from t'], { encoding: 'utf8' }) === '0\n';
  const isLeftOpen = isLost && !/^\.(?:quit|open)/m.test(input);
  expect([/rolled it back/.test(note ?? ''), waiting?.kind]).toEqual([
    isLost,
    isLeftOpen ? 'continuation' : undefined,
  ]);
});

test.each([
  ['start transaction read write;', true],
  ['begin\\g', true],
  ["select 'a\\'; begin; b'; # begin;", false],
  ['begin; commit and chain;', true],
  ['begin; create table u (a int);', false],
  ['begin; create temporary table u (a int);', true],
  ['savepoint a;', false],
  [`set autocommit = 0; ${ROW}`, true],
  [`set autocommit=0; ${ROW} set autocommit=1;`, false],
  ['delimiter //\nbegin not atomic select 1; begin; end; end//', false],
  ['delimiter $$\nbegin$$', true],
])('in mysql, after %j a transaction is open: %s', (lines, isOpen) => {
  const session = SqlSession.at('mysql>', '');
  for (const line of lines.split('\n')) session.add(line, false);
  expect(session.isInTransaction).toBe(isOpen);
});

needing('sqlite3')('statements that come as keys are followed too', async () => {
  const begun = await run('sqlite3', [], { keys: ['begin;', 'Enter'] });
  const committed = await run('sqlite3', [], { input: 'begin;', keys: ['commit;', 'Enter'] });
  expect([begun.note, committed.note]).toEqual([told('rolledBack'), undefined]);
});

needing('sqlite3').each([
  [['text:select 1;\nbegin;\ninsert into t\nvalues (1);\n'], told('rolledBack')],
  [['text:select 1;\nbegin;\ninsert into t\nvalues (1);\ncommit;\n'], undefined],
  [['text:select 1;\r\nbeg', 'in;', 'Enter'], told('rolledBack')],
])('each line of %j is followed', async (keys, note) => {
  const result = await run('sqlite3', [], { input: 'create table t(a);', keys });
  expect([result.stdout, result.note]).toEqual(['1\n', note]);
});

needing('sqlite3')('its prompt still stands after Ctrl+C', async () => {
  const terminal = await opened('sqlite3');
  await terminal.keys(['Ctrl+C']);
  expect((await terminal.send('select 1;\nselect 2;')).stdout).toBe('1\n2\n');
});

needing('sqlite3')('a pasted statement is followed too', async () => {
  const { note } = await run('sqlite3', [], { keys: ['paste:begin;\ncreate table t(a);', 'Enter'] });
  // Apple's sqlite3 has libedit, which takes no paste.
  expect(note).toEqual(told(process.platform === 'darwin' ? 'takesNoPaste' : 'rolledBack'));
});
