import { type Dialect, type Family, hookLine, probeLine } from '@shuck/core/sharing';
import { stdout } from './own-streams.js';

const SHELLS: Record<Dialect, string> = {
  bash: 'bash 5.1 and later',
  'early-bash': 'An earlier bash, or one whose PROMPT_COMMAND is read-only',
  zsh: 'zsh',
  fish: 'fish',
  dash: 'dash',
  ash: "BusyBox's ash",
  ksh: 'ksh, mksh and yash',
  tcsh: 'tcsh',
  pwsh: 'PowerShell',
};

const PROBES: Record<Family, string> = {
  posix: 'The probe, which comes first',
  csh: 'The probe that follows it if csh has refused that',
  pwsh: 'The probe for PowerShell',
};

const OPENING = `# Each line is typed after a blank. NONCE stands for a dozen random letters and a number, and the 0 of
# "exit 0" for the status that the probe found.`;

export function printHooks(): number {
  const hooks = Object.entries(SHELLS).map(
    ([dialect, title]) => `# ${title}\n${hookLine('NONCE', dialect as Dialect, 0, true)}`,
  );
  const probes = Object.entries(PROBES).map(
    ([family, title]) => `# ${title}\n${probeLine('NONCE', family as Family)}`,
  );
  stdout.write(`${[OPENING, ...probes, ...hooks].join('\n\n')}\n`);
  return 0;
}
