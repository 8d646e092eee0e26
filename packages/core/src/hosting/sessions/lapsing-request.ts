import { isIdle, promptOf } from '../../engine/detect/situation.js';
import { TERMINAL_MS } from '../../engine/detect/timings.js';
import type { TerminalState } from '../../engine/detect/wait-monitor.js';
import { notice } from '../../notices.js';
import type { LaunchedProgram } from './session.js';

function stageOf(state: TerminalState): 'prompt' | 'asking' | 'working' {
  if (state.type !== 'waiting' || isIdle(state.situation)) return 'working';
  return promptOf(state.situation) ? 'prompt' : 'asking';
}

/**
 * Ends the agent's request for a person once its cause has gone: the command is over, or its question has given up.
 * One that is made at a command prompt has no such cause, and stays.
 */
export function lapseWithItsCause({ terminal, transcript }: LaunchedProgram): void {
  const { control, monitor, screen, clock } = terminal;
  if (stageOf(monitor.state) === 'prompt' || control.state.reason === undefined) return;
  let hasAsked = stageOf(monitor.state) === 'asking';
  let cancel: (() => void) | undefined;
  const lapse = (): void => {
    if (control.state.holder === 'person') return;
    transcript.addNotice(notice('personNotNeeded'));
    control.handBack();
  };
  const followState = (stage: ReturnType<typeof stageOf>): void => {
    cancel?.();
    hasAsked ||= stage === 'asking';
    if (stage === 'prompt') cancel = clock.after(0, lapse);
    else if (stage === 'working' && hasAsked)
      cancel = clock.after(TERMINAL_MS.askingAgain, () => screen.display.alternate || lapse());
  };
  const stop = terminal.listen((event) => {
    if (event.type === 'state') followState(stageOf(event.state));
    if (event.type !== 'closed' && (event.type !== 'control' || event.reason !== undefined)) return;
    cancel?.();
    stop();
  });
}
