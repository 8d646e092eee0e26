import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readCall } from '../packages/mcp/src/schema.js';
import { BIN, execute, shuck } from './support/binary.js';
import { needing } from './support/programs.js';
import { lines, ROOT, scratch } from './support/system.js';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const all = (pattern, text) => [...text.matchAll(pattern)].map(([, found]) => found);
const blocks = (page, language) => all(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'), read(page));

const MANUAL = readdirSync(join(ROOT, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);
const PAGES = [
  'README.md',
  ...MANUAL,
  ...['core', 'web', 'mcp', 'cli'].map((name) => `packages/${name}/README.md`),
  'packages/cli/SKILL.md',
];

/** The names in the first column of the tables whose first heading is `heading`. */
function namesUnder(page, heading) {
  const tables = read(page)
    .split('\n\n')
    .filter((part) => part.startsWith(`| ${heading} |`));
  return [...new Set(all(/^\| `([\w-]+)/gm, tables.join('\n')))].sort();
}

/** A project that has installed the packages and the command. */
function installed() {
  const cwd = scratch();
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(join(ROOT, 'packages'), join(cwd, 'node_modules/@shuck'));
  symlinkSync(BIN, join(cwd, 'shuck'));
  return { cwd, env: { PATH: `${cwd}:${process.env.PATH}`, SHUCK_HOME: join(cwd, 'home') } };
}

const timeless = (text) => text.replace(/"duration_ms":\d+/, '');

describe.each(PAGES)('%s', (page) => {
  for (const block of blocks(page, 'console')) {
    const steps = block
      .split(/^\$ /m)
      .slice(1)
      .map((step) => step.split('\n'));
    needing('python3')(`the session that starts with ${steps[0][0]} prints what is shown`, async () => {
      const where = installed();
      for (const [command, ...shown] of steps) {
        const { stdout } = await execute('sh', ['-c', command], where);
        expect(timeless(stdout), command).toBe(timeless(shown.join('\n')));
      }
    });
  }

  for (const [index, source] of blocks(page, 'js').entries()) {
    needing('python3')(`program ${index + 1} prints what its comments say`, async () => {
      const result = await execute(process.execPath, ['--input-type=module', '-e', source], installed());
      expect(result).toMatchObject({ status: 0, stderr: '' });
      expect(lines(result.stdout)).toEqual(all(/; \/\/ (.*)/g, source));
    });
  }

  test('its links lead somewhere, and its calls and settings are valid', async () => {
    const broken = all(/\]\((?!https:)([^)]+)\)/g, read(page)).filter((link) => {
      const [file, anchor] = link.split('#');
      const path = file ? join(dirname(page), file) : page;
      if (!existsSync(join(ROOT, path))) return true;
      const slug = (heading) => heading.toLowerCase().replaceAll(' ', '-');
      return (
        anchor &&
        !all(/^#+ (.*)/gm, read(path))
          .map(slug)
          .includes(anchor)
      );
    });
    expect(broken).toEqual([]);
    for (const line of blocks(page, 'json').flatMap(lines)) {
      const json = JSON.parse(line);
      if (!json.mcpServers && !json.servers) expect(readCall(json).command).toBe(json.command ?? '');
      const args = json.mcpServers?.shuck.args;
      if (args) expect((await shuck(args)).status).toBe(0);
    }
  });
});

test("the README's first command drives a REPL", () => {
  const [command] = lines(blocks('README.md', 'sh')[0]);
  const [script, flags] = /^npm run -s (\w+) -- (.*)/.exec(command).slice(1);
  // Its set-up has just run for these tests, and must not reinstall under them.
  const main = JSON.parse(read('package.json')).scripts[script].replace('node scripts/set-up.mjs && ', '');
  const options = {
    cwd: ROOT,
    env: { ...process.env, NODE_REPL_HISTORY: '' },
    encoding: 'utf8',
    stdio: 'pipe',
  };
  expect(execFileSync('sh', ['-c', `${main} ${flags}`], options)).toBe('42\n');
});

test("the README's table has every page", () => {
  const listed = all(/\]\((docs\/[\w-]+\.md)\)/g, read('README.md').split('## Pages')[1]);
  expect(listed.sort()).toEqual(MANUAL.toSorted());
});

test("the library's page has every export and error code", async () => {
  const page = 'docs/library.md';
  const exported = Object.keys({ ...(await import('@shuck/core')), ...(await import('@shuck/mcp')) });
  expect(exported.filter((name) => !read(page).includes(`\`${name}`))).toEqual([]);
  expect(namesUnder(page, 'code')).toEqual(all(/\| '(\w+)'/g, read('packages/core/src/errors.ts')).sort());
});

test('the architecture page names files that exist', () => {
  const named = all(/`([\w/-]+\.ts)`/g, read('docs/architecture.md'));
  const exists = (path) => ['', 'packages/core/src'].some((base) => existsSync(join(ROOT, base, path)));
  expect(named.length).toBeGreaterThan(10);
  expect(named.filter((path) => !exists(path))).toEqual([]);
});
