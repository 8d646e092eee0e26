// Gives the plugin and the registry's entry the version of the command, since changesets knows only packages.
// The plugin gets a copy of the skill too, since Claude Code follows no link out of a plugin's folder.
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';

const at = (path) => new URL(`../${path}`, import.meta.url);
const { version } = JSON.parse(readFileSync(at('packages/cli/package.json'), 'utf8'));
for (const path of ['server.json', 'plugin/.claude-plugin/plugin.json'])
  writeFileSync(at(path), readFileSync(at(path), 'utf8').replace(/(?<="version": ")[^"]*/g, version));
copyFileSync(at('packages/cli/SKILL.md'), at('plugin/skills/shuck/SKILL.md'));
