import type { Clock } from '../../clock.js';
import type { FullDevice, Modes } from '../../os/device.js';
import type { Evidence } from '../../os/evidence.js';
import { needsRawMode } from '../../programs/line-mode-console.js';
import { profileOf } from '../../programs/profile.js';
import type { Screen } from '../../screen/screen.js';
import type { Intent, Observation } from '../detect/situation.js';
import type { Activity } from '../echo/echo-wait.js';
import type { OutputReader } from '../output/output-reader.js';
import type { Shells } from '../shells/shells.js';
import type { TurnLog } from './turn-log.js';

/** What a look reads of a terminal. */
export interface Parts {
  device: FullDevice;
  output: OutputReader;
  screen: Screen;
  shells: Shells;
  turnLog: TurnLog;
  clock: Clock;
  isLive(): boolean;
  isTapped(): boolean;
  /** It grows with all that is printed or typed. */
  activity(): number;
  /** Says whether the program was owed a reply to a query. */
  sendReplies(): boolean;
  opening(): string;
}

function adaptToDevice(
  { device, screen, shells, turnLog, opening }: Parts,
  { hasClient }: Evidence,
  { canonical }: Modes,
): void {
  if (!hasClient || !canonical || turnLog.latest.fed !== undefined) return;
  if (needsRawMode(shells.layers.commandLines[0], screen.view().beforeCursor, opening()))
    device.leaveLineMode();
}

/**
 * Nothing if the program printed meanwhile, unless `evenIfPrinting`. The order matters: with its input
 * consumed first and its output read last, a program that was seen blocked has nothing in flight.
 */
export async function observe(
  parts: Parts,
  intent: Intent,
  evenIfPrinting: boolean,
  declared?: Observation['declared'],
): Promise<Observation | undefined> {
  const { device, output, screen, shells, turnLog, clock, isLive, activity, sendReplies } = parts;
  const isOccupied = (): boolean => !isLive() || output.isBehind || shells.isBusy || parts.isTapped();
  if (shells.layers.parsed) await shells.layers.parsed;
  if (isOccupied()) return undefined;
  // A quick program has answered before the event loop has said so, and the look would be wasted.
  if (turnLog.latest.sent === 'enter' && !turnLog.latest.printed) device.drain();
  const activityBefore = activity();
  const before = device.modes();
  const evidence = await device.probe(clock.now() - turnLog.lastActivityAt);
  if (!evidence || !isLive()) return undefined;
  device.drain();
  if ((evidence.state === 'reading' || evidence.dormant) && activity() === activityBefore) output.release();
  adaptToDevice(parts, evidence, before);
  const modes = device.modes();
  const changed = modes.canonical !== before.canonical || modes.echo !== before.echo || sendReplies();
  const printed = activity() !== activityBefore || output.awaitsRest;
  if (changed || isOccupied() || (printed && !evenIfPrinting)) return undefined;
  return {
    // What was seen of a program that has printed since is no longer sure.
    evidence: printed ? { ...evidence, running: true } : evidence,
    reader: profileOf(evidence.readerName),
    modes: before,
    display: screen.display,
    view: screen.view(),
    styledRows: () => screen.styledRows(),
    aroundCursor: () => screen.aroundCursor(),
    turn: turnLog.turnIn(evidence.group),
    layer: shells.layers.forRules,
    intent,
    declared,
    now: clock.now(),
    lastActivityAt: turnLog.lastActivityAt,
  };
}

/** For a reader whose echo is awaited. The order matters here as it does above. */
export async function activityOf({ device, output, isLive }: Parts): Promise<Activity> {
  if (isLive() && device.hasUnreadInput()) return 'busy';
  const evidence = isLive() ? await device.probe(0) : undefined;
  if (!evidence || !isLive()) return 'unknown';
  device.drain();
  if (output.isBehind || output.isPaused) return 'busy';
  if (evidence.relay === 'remote') return 'unknown';
  if (evidence.running) return 'busy';
  return evidence.state === 'reading' && !evidence.inferred ? 'blocked' : 'unknown';
}
