// Writes docs/reference.md, or the file that is named, from the built tables of packages/core/src/options.
import { writeFileSync } from 'node:fs';
import {
  CALL_OPTIONS,
  defaultOf,
  fieldOf,
  JOBS,
  LIMITS,
  PRESENTATION,
  RESULT_FIELDS,
  SERVER_SETTINGS,
  snakeCase,
} from '../packages/core/dist/internal.js';

const code = (text) => (text ? `\`${text}\`` : '');
const sentences = (...parts) => parts.filter(Boolean).join(' ');
const row = (cells) => `|${cells.map((cell) => (cell ? ` ${cell} ` : ' ')).join('|')}|`;
const table = (heads, rows) => [heads, heads.map(() => '---'), ...rows].map(row).join('\n');

const meaningOf = ({ about, details, kind, outerKind }) =>
  sentences(
    about,
    details,
    !outerKind && !kind.unit && kind.range?.includes(' to ') && `It is ${kind.range}.`,
  );

const withDefault = (option) =>
  sentences(
    meaningOf(option),
    defaultOf(option) && defaultOf(option) !== 'off' && `Default: ${defaultOf(option)}.`,
  );

const options = Object.entries(CALL_OPTIONS).map(([name, option]) => [
  code(fieldOf(name, option)) || (name in PRESENTATION ? '' : `library: ${code(name)}`),
  code(option.flag ?? option.flagInstead),
  withDefault(option),
]);

const repeated = Object.values(CALL_OPTIONS)
  .filter((option) => option.flag && ['texts', 'textOrTexts', 'pairs'].includes(option.kind.shape))
  .map(({ flag }) => code(flag.split(' ')[0]));

const results = Object.entries(RESULT_FIELDS).map(([name, [, about]]) => [code(snakeCase(name)), about]);

const jobs = Object.values(JOBS).map(({ flag, about, details, takes }) => [
  code(flag),
  sentences(about, details, takes && `It takes ${takes.map((name) => code(`--${name}`)).join(', ')}.`),
]);

const settings = (only) =>
  table(
    ['setting', 'library', 'meaning'],
    Object.entries({ ...LIMITS, ...SERVER_SETTINGS })
      .filter(([, setting]) => setting.only === only)
      .map(([name, setting]) => [
        code(setting.flag ?? setting.variable),
        code(name),
        sentences(
          withDefault(setting),
          setting.flag && setting.variable && `${code(setting.variable)} sets it too.`,
        ),
      ]),
  );

const page = `# Reference

\`npm run docs\` writes this page from \`packages/core/src/options\`.

## Options of a call

The library has the fields in camelCase, but \`timeoutMs\` for \`timeout_secs\`. You can repeat \`--input\`, ${repeated.join(', ')}.

${table(['field', 'flag', 'meaning'], options)}

## The result

The first four fields are always there. The library has them in camelCase.

${table(['result', 'meaning'], results)}

## Other jobs

${table(['flag', 'meaning'], jobs)}

## Settings

Each setting has a variable, such as \`SHUCK_ALLOW_COMMANDS\` for \`--allow-commands\`. The flag wins. Library names that end in \`Ms\` take milliseconds.

These hold for the command and both servers:

${settings(undefined)}

These hold for both servers:

${settings('servers')}

These hold for the HTTP server:

${settings('http')}

\`SHUCK_HOME\` is the host's folder. \`SHUCK_PROBE=portable\` makes Linux use the probe of macOS.
`;

writeFileSync(process.argv[2] ?? new URL('../docs/reference.md', import.meta.url), page);
