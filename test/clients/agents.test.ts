import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { httpServer, TOKEN } from '../support/binary.js';
import { owner } from '../support/owner.js';
import { visit } from '../support/page.js';
import { ROOT } from '../support/system.js';
import { AGENTS, newUser, startAgent, startInterface } from './agents.js';

const README = readFileSync(join(ROOT, 'README.md'), 'utf8');
const PNG = Buffer.from('\x89PNG', 'latin1');
const LIMIT_MS = 120_000;

/** Does what the README's row for this client says. */
function followReadme(name, { sh, home }) {
  const [, command] = new RegExp(`^\\| ${name} \\| Run \`([^\`]+)\``, 'm').exec(README) ?? [];
  if (command) return sh(command);
  const settings = join(home, '.codex/config.toml');
  writeFileSync(settings, readFileSync(settings, 'utf8') + /^```toml\n(.*?)^```/ms.exec(README)[1]);
}

test.each(Object.keys(AGENTS))(
  '%s gives its model the tool, a REPL, a note, cut output, a picture, a link and an approval',
  async (name) => {
    const { env, cwd, answer } = owner();
    const user = newUser({ ...env, SSH_AUTH_SOCK: '/run/agent.sock' });
    const { call, tool } = await startAgent(name, user, () => followReadme(name, user));
    const said = async (fields) => (await call(fields)).text;

    expect(tool.description).toMatch(/^Run a program in a real terminal.*Read "note"\.$/s);
    expect(JSON.stringify(tool.schema.properties.timeout_secs)).toMatch(/default.{1,2}30\b/i);
    expect(await said({ command: 'printenv', args: ['SSH_AUTH_SOCK'] })).toContain('/run/agent.sock');

    await call({ command: 'python3', name: 'py', input: 'x = 6' });
    expect(await said({ session_id: 'py', input: 'x * 7007' })).toContain('42042');
    expect(await said({ shell: 'read -p "Wipe? [Y/n] "' })).toContain('It was stopped, unanswered');

    // Whoever has cut it, and at whatever size, the middle is either there or in a file that the model is told of.
    for (const [lines, max_output_bytes] of [[4000], [90_000], [4000, 25_000]]) {
      const middle = String(lines / 2);
      const text = await said({ shell: `seq ${lines}`, max_output_bytes });
      const [output_file] = /\/[\w/.-]+\.txt(?!.*\.txt)/s.exec(text) ?? [];
      const found = output_file ? await said({ output_file, grep: `^${middle}$` }) : text;
      expect(found).toMatch(new RegExp(`(?:\\n|\\\\n|:)${middle}(?:\\n|\\\\n)`));
      if (!max_output_bytes) expect(text).not.toMatch(/truncated/i);
    }

    const pictured = await call({ session_id: 'py', view: 'image' });
    expect(pictured.pictures.map((bytes) => bytes.subarray(0, 4))).toEqual([PNG]);

    await call({ session_id: 'py', input: 'import getpass; len(getpass.getpass()) * 1001' });
    const [link] = /http:\S+#key=[\w-]+/.exec(await said({ session_id: 'py', ask_user: 'Please log in' }));
    const page = await visit(link);
    await page.watch('py');
    page.send({ type: 'act', action: { type: 'password', text: 'hunter22' } });
    expect(await said({ session_id: 'py' })).toContain('8008');

    const touch = { command: 'touch', args: ['asked'], cwd };
    expect(await said(touch)).toContain("It needs the owner's approval");
    expect(existsSync(join(cwd, 'asked'))).toBe(false);
    const repeated = call(touch);
    expect(await answer('y')).toContain('touch asked');
    await repeated;
    expect(existsSync(join(cwd, 'asked'))).toBe(true);
  },
  LIMIT_MS,
);

test.each([
  ['Claude Code', 3, ['Space', 'Down', 'Enter']],
  ['Codex', 11, ['Up', 'Enter']],
])(
  "%s's own dialog shows all of a command of %i lines, and a longer one is left to the owner's terminal",
  async (name, count, keys) => {
    const user = newUser(owner({ ask: ['touch *'] }).env);
    const { call, screen, press } = await startInterface(name, user, () => followReadme(name, user));
    const lines = [
      ...Array.from({ length: count - 1 }, (_, index) => `: ${'x'.repeat(55)} ${index}`),
      'touch ~/asked',
    ];
    const { text } = await call({ shell: [':', ...lines].join('\n'), cwd: '/' });
    expect(text).toContain('shuck --approve');
    const asked = call({ shell: lines.join('\n'), cwd: '/' });
    await expect.poll(screen, { timeout: 30_000 }).toContain('Run it');
    for (const text of ['Run this in /?', ...lines]) expect(screen()).toContain(text);
    for (const key of keys) {
      // Keys that come at once are taken for a paste, or for a slip just as the dialog opens.
      await setTimeout(700);
      press(key);
    }
    expect((await asked).text).toContain('"exit_code":0');
    expect(existsSync(join(user.home, 'asked'))).toBe(true);
  },
  LIMIT_MS,
);

test(
  "Codex with its approvals off does not decline in the owner's name",
  async () => {
    const user = newUser(owner().env);
    const { call } = await startInterface('Codex', user, () => followReadme('Codex', user), '-a never');
    expect((await call({ command: 'touch', args: ['asked'] })).text).toContain('shuck --approve');
  },
  LIMIT_MS,
);

test(
  'Codex gets its cap and its pictures over HTTP too',
  async () => {
    const [user, { url }] = [newUser({ TOKEN }), await httpServer()];
    const { call } = await startAgent('Codex', user, () =>
      user.sh(`codex mcp add shuck --url ${url}/mcp --bearer-token-env-var TOKEN`),
    );
    expect((await call({ shell: 'seq 100000' })).text).not.toMatch(/truncated/i);
    expect((await call({ command: 'python3', name: 'py', view: 'image' })).pictures).toHaveLength(1);
  },
  LIMIT_MS,
);

test(
  "the plugin passes Claude Code's validator, and brings the server and the skill",
  async () => {
    const user = newUser();
    const install = `claude plugin marketplace add '${ROOT}' && claude plugin install shuck@shuck`;
    const { call, body } = await startAgent('Claude Code', user, () => {
      for (const folder of [ROOT, join(ROOT, 'plugin')])
        expect(user.sh(`claude plugin validate --strict '${folder}'`)).toContain('Validation passed');
      user.sh(install);
    });
    expect(JSON.stringify(body)).toContain('shuck:shuck');
    expect((await call({ command: 'python3', input: '6 * 7007' })).text).toContain('42042');
  },
  LIMIT_MS,
);
