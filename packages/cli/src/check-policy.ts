import { LIMITS, SHELL_LANGUAGE } from '@shuck/core/internal';
import { loadJudge, policySources, readPolicies, reasonOf, visible } from '@shuck/core/sharing';
import type { Given } from './flags.js';
import { stdout } from './own-streams.js';
import { readOption } from './values.js';

/** Says what the policies make of a line: at a shell, and at other prompts where that differs. */
export async function checkPolicy(given: Given): Promise<number> {
  const sources = policySources(true, readOption(LIMITS.policy, given));
  const policies = readPolicies(sources);
  const { judgeLine } = await loadJudge();
  const text = (given['check-policy']?.at(-1) ?? '').replaceAll('\r\n', '\n');
  const [atShell, inSql, elsewhere] = (
    [SHELL_LANGUAGE === 'bash' ? 'shell' : 'pwsh', 'postgres', 'other'] as const
  ).map((reader) => {
    const rulings = judgeLine(text, reader, policies);
    const reasons = rulings.map(
      (one) => `  ${one.decision}: ${reasonOf(one)}${policies.length > 1 ? `, in ${one.file}` : ''}\n`,
    );
    return {
      decision: rulings[0]?.decision ?? 'allow',
      reasons: [...new Set(reasons)].join('') || '  It holds no command.\n',
    };
  });
  const other = [
    elsewhere?.decision !== atShell?.decision &&
      `At a prompt that is no shell's: ${elsewhere?.decision}\n${elsewhere?.reasons}`,
    inSql?.decision !== elsewhere?.decision &&
      `At a database's prompt: ${inSql?.decision}\n${inSql?.reasons}`,
  ]
    .filter(Boolean)
    .join('');
  const said =
    policies.length > 0
      ? `${atShell?.decision}\n${atShell?.reasons}${other}`
      : `allow\n  There is no policy. It would be in ${sources[0]?.file}.\n`;
  stdout.write(visible(said));
  return 0;
}
