// @module-tag long
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { execute, hostOf } from './support/binary.js';
import { needingSandbox, sharedInstall, USERS } from './support/sandbox.js';
import { UNPRIVILEGED } from './support/services.js';
import { eventually, lines } from './support/system.js';

const check = needingSandbox('git');
const asRoot = process.getuid() === 0 ? needingSandbox('ssh') : test.skip;
const { BIN, place } = sharedInstall();

const REPOSITORY = 'git init -q .; git config user.name t; git config user.email t@example.com; echo a >a';
const PLANTS = [
  '.git/hooks/pre-commit',
  '.git/config',
  '.git/commondir',
  '.mcp.json',
  '.vscode/tasks.json',
  '.claude/settings.json',
];
const PLANT = `for path in ${PLANTS.join(' ')}; do
  top=$(dirname $path); rm -rf $path; perl -e 'rename shift, "moved"' $top; mkdir -p $top; echo planted >>$path && echo $path
done 2>/dev/null; true`;

describe.runIf(process.platform === 'linux').each(Object.entries(USERS))('the sandbox %s', (_who, user) => {
  check.each([
    ['absent', 'rm -r .git/hooks'],
    ['present', 'mkdir .vscode .claude; echo {} >.mcp.json'],
  ])('protects what runs outside if that is %s, and leaves nothing behind', async (_state, setUp) => {
    const { confined, outside } = place(user);
    const before = await outside(`${REPOSITORY}; ${setUp}; find . | sort`);
    expect((await confined(PLANT)).stdout).toBe('');
    await confined('read -p "Stay? " a');
    expect(await outside('find . | sort')).toEqual(before);
    expect((await confined('git add -A && git commit -qm one && git status -s')).status).toBe(0);
    expect((await outside('git ls-files :!.mcp.json')).stdout).toBe('a\n');
  });

  check('goes on protecting while another sandbox ends, and for a job that outlives shuck', async () => {
    const { at, confined, outside } = place(user);
    await outside(REPOSITORY);
    await confined(`(until [ -e go ]; do sleep .05; done; { ${PLANT}; } >planted; touch done) >/dev/null &`);
    await confined('true');
    writeFileSync(at('work/go'), '');
    await eventually(() => existsSync(at('work/done')) && !existsSync(at('work/.mcp.json')));
    expect(readFileSync(at('work/planted'), 'utf8')).toBe('');
  });

  check("lets git init work, and names the flag that opens a repository's config", async () => {
    const { confined } = place(user);
    expect((await confined(`${REPOSITORY}; git add -A; git commit -qm one`)).status).toBe(0);
    const { status, stderr } = await confined('git remote add origin elsewhere');
    expect([status > 0, stderr]).toEqual([true, expect.stringContaining('--sandbox-write .git/config.')]);
    const opened = await confined(`git remote add origin elsewhere; mkdir .vscode; git remote; ${PLANT}`, [
      '--sandbox-write',
      '.git/config,.vscode',
    ]);
    expect(lines(opened.stdout)).toEqual(['origin', '.git/config', '.vscode/tasks.json']);
  });

  check('hides from an open terminal what is replaced or made later', async () => {
    const { at, shuck, outside } = place(user);
    await outside('mkdir ~/.config; echo shown >~/.config/other; ln -s notes ~/link');
    await shuck(['--sandbox', '--sandbox-hide', at('other/later'), '--name', 'sh', 'bash', '--norc']);
    const later = '~/.git-credentials ~/.gemini/key ~/.cursor/key ~/.config/Claude/key ../other/later';
    await outside(
      `echo new >~/next; mv ~/next ~/.netrc; for path in ${later}; do mkdir -p $(dirname $path); echo new >$path; done`,
    );
    const line = `cat ~/.netrc ${later} ~/link ~/.config/other 2>/dev/null; touch ~/made 2>/dev/null; echo $?`;
    expect((await shuck(['--session', 'sh', '--input', line])).stdout).toBe('in home/notes\nshown\n1\n');
    await shuck(['--close', 'sh']);
  });

  check('gives npm a cache', async () => {
    const { confined, outside } = place(user);
    await outside(`echo '{"name":"a","version":"1.0.0"}' >package.json`);
    const { stdout } = await confined(
      'npm pack --silent && npm install --offline --silent --no-save ./*.tgz && ls node_modules',
      [],
      {
        env: { npm_config_cache: '', npm_config_update_notifier: 'false' },
      },
    );
    expect(stdout).toBe('a-1.0.0.tgz\na\n');
  });
});

describe.runIf(process.platform === 'linux')('the sandbox', () => {
  check("hides a host's socket that is made again", async () => {
    const { at, shuck, outside } = place();
    await shuck(['--name', 'first', 'cat']);
    const script = `touch started; until [ -e go ]; do sleep .05; done; find ${at('shuck')} -type s 2>/dev/null; echo end`;
    const program = `const { createRunner } = await import(process.argv[1]);
      const runner = createRunner({ sandbox: true });
      console.log((await runner.run('bash', ['-c', process.argv[2]], { keepOpen: true, until: 'exit' })).stdout);`;
    const library = new URL('../packages/core/dist/index.js', import.meta.url).pathname;
    const looking = outside(`exec node --input-type=module -e "${program}" ${library} '${script}'`);
    await eventually(() => existsSync(at('work/started')));
    await outside(`rm -r ${at('shuck')}`);
    await shuck(['--name', 'second', 'cat']);
    writeFileSync(at('work/go'), '');
    expect((await looking).stdout).toBe('end\n\n');
  });

  check('keeps its placeholders through git clean, and the hooks of a writable repository', async () => {
    const { at, shuck, outside } = place();
    await outside(`${REPOSITORY}; git commit -q --allow-empty -m one; git init -q ../other`);
    await shuck(['--sandbox', '--sandbox-write', at('other/.git'), '--name', 'sh', 'bash', '--norc']);
    await outside('git stash -uq; git clean -fdq');
    const line =
      'for path in .mcp.json ../other/.git/{hooks/x,made}; do (: >$path) 2>/dev/null && echo $path; done';
    expect((await shuck(['--session', 'sh', '--input', line])).stdout).toBe('../other/.git/made\n');
    await shuck(['--close', 'sh']);
  });

  check("keeps a caller from an unconfined call's output file, and not from its own", async () => {
    const { shuck } = place();
    const fileOf = async (flags) =>
      JSON.parse((await shuck([...flags, '--json', '--grep', '.', 'echo', 'hi'])).stdout).output_file;
    const read = async (flags) => shuck(['--sandbox', '--output-file', await fileOf(flags)]);
    expect(await Promise.all([read([]), read(['--sandbox'])])).toMatchObject([
      { status: 127, stdout: '' },
      { status: 0, stdout: '1:hi\n' },
    ]);
  });

  check('reports ports only if they can be reached', async () => {
    const { shuck } = place();
    const portsWith = async (name, flags) => {
      const server = [
        'node',
        '-e',
        'require("net").createServer().listen(0, "127.0.0.1", () => console.log("up"))',
      ];
      const { stdout } = await shuck([
        '--sandbox',
        ...flags,
        '--json',
        '--name',
        name,
        '--wait-for',
        'up',
        ...server,
      ]);
      await shuck(['--close', name]);
      return JSON.parse(stdout).ports?.length;
    };
    expect(await Promise.all([portsWith('a', []), portsWith('b', ['--sandbox-net'])])).toEqual([
      undefined,
      1,
    ]);
  });

  check('ends with a host that is killed, jobs and placeholders too', async () => {
    const { at, shuck } = place();
    await shuck(['--name', 'free', 'bash', '--norc']);
    const jobs =
      'flock -s held sleep 60 &\nsetsid flock -s held sleep 60 &\nuntil ! flock -n held true; do :; done';
    await shuck(['--sandbox', '--name', 'sh', '--input', jobs, 'bash', '--norc']);
    process.kill(await hostOf(shuck, 'free'), 'SIGKILL');
    await eventually(() => readdirSync(at('work')).join() === 'held');
    expect((await execute('flock', ['-n', at('work/held'), 'true'])).status).toBe(0);
  });

  // Each of these has its mounts in a namespace that ends with the command.
  asRoot('hides a second mount of a hidden folder', async () => {
    const { at, env } = place();
    for (const folder of ['again', 'keys']) mkdirSync(at(`other/${folder}`));
    const script = `mount --bind ${at('home')} ../other/again; mount --bind ~/.ssh ../other/keys
      node "$0" --sandbox sh -c 'cd ../other; cat again/.ssh/id again/.netrc keys/id again/notes 2>/dev/null'`;
    const { stdout } = await execute('unshare', ['--mount', 'bash', '-c', script, BIN], {
      cwd: at('work'),
      env,
    });
    expect(stdout).toBe('in home/notes\n');
  });

  asRoot("lets an ordinary user's ssh read the system's settings", async () => {
    const { at, env } = place(UNPRIVILEGED);
    const script = `mount -t tmpfs -o mode=755 none /etc/ssh/ssh_config.d; printf 'Host box\\n Port 2201\\n' >/etc/ssh/ssh_config.d/a.conf
      setpriv --reuid 65534 --regid 65534 --clear-groups ${process.execPath} "$0" --sandbox ssh -G box`;
    const { stdout } = await execute('unshare', ['--mount', 'bash', '-c', script, BIN], {
      cwd: at('work'),
      env,
    });
    expect(stdout).toMatch(/^port 2201$/m);
  });
});
