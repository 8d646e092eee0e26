/** Every wait in the engine's reading of a program, in milliseconds. */
import type { Confidence } from './situation.js';

/** How long a program must be quiet, by what the probe says and how plainly the text asks. */
export const QUIET_MS: Record<'watching' | 'unknown', Record<Confidence, number>> = {
  watching: { certain: 2, clear: 25, likely: 150, weak: 1000, none: Infinity },
  unknown: { certain: 100, clear: 300, likely: 2500, weak: 5000, none: Infinity },
};

export const VERDICT_MS = {
  /** Another thread is at work, and may be about to print. */
  whileRunning: 300,
  /** A key that has had no effect yet may still be on its way to another machine. */
  unansweredKey: 250,
  /** How long a program may take an Escape for the start of a sequence, which for vim is a second. */
  afterEscape: 1100,
  /** After a word for leaving, a prompt of the same event loop may be its last. */
  leaving: 2500,
  secondLook: 50,
  dormant: 100,
  dormantByInference: 1000,
  paintedScreen: 50,
  repaintingScreen: 400,
  deafScreen: 2000,
  notice: 6000,
  /** Behind a remote relay, what looks like a wait may be a pause in the output. */
  relayPause: 3000,
  /** A screen that has not been repainted for this long does not count as repainting. */
  repaintGap: 1200,
};

export const LOOK_MS = {
  /** A program that has just been started cannot be ready, and many have ended by then. */
  first: 4,
  afterMove: 1,
  afterWholeLine: 2,
  /** A program is often caught between printing its prompt and reading. */
  nearlyThere: 0.5,
  flood: 10,
  /** The portable probe costs more, so it waits for a quiet first. */
  portableQuiet: 20,
  pending: 50,
  /** A program that never stops printing is still looked at this often. */
  printing: 100,
  printingPortably: 300,
  slowest: 250,
};

/** The looks that no call has asked for. The pause between them grows with the quiet. */
export const MONITOR_MS = {
  /** It is longer than any pause between a call's looks, so that these do not add to those. */
  soonest: 400,
  slowest: 30_000,
  afterOutput: 50,
  /** A list relies on a look that is younger than this. */
  fresh: 100,
  /** How long a list waits for a verdict to count. */
  forList: 400,
};

export const CALL_MS = {
  /** After the last thing sent, how long a call that has what it came for still waits for a prompt. */
  linger: 400,
  afterMatch: 150,
  /** How long the text of `gone` has to come, and how long it has to stay away, since a redraw wipes it too. */
  neverCame: 2000,
  redraw: 25,
  /** How long a child has to stay stopped, with nothing else going on, before that ends the call. */
  stopped: 500,
  /** A named terminal that has been idle for this long, and listens or watches, is at rest. */
  rest: 1000,
  /** A stream of input that has given nothing for this long no longer holds back the output. */
  silentPipe: 1000,
  /** How long a question waits for a stream of input that has nothing to give. */
  streamPatience: 800,
  /** How long input that was only offered may lie unread. */
  offerStands: 50,
  streamTick: 250,
  progress: 1000,
};

/** How long a key waits for a prompt before it goes to a program that shows none. */
export const KEY_DELAY_MS = { interrupt: 1000, quiet: 600, printing: 2000 };

/** How long a line waits for its echo. */
export const ECHO_MS = {
  /** Of quiet, at a reader that echoes, or may. */
  begun: 2000,
  knownSilent: 150,
  /** The same on this machine, where the system says when the reader is done. */
  nearSilent: 5,
  /** The system is asked this often what the reader does. One that is blocked has no more to show. */
  look: 250,
  /** So long after the last piece of the echo, other output no longer puts the verdict off. */
  most: 10_000,
  /** Of quiet behind a relay, after which an editor has finished drawing, and the longest that is waited for that. */
  farRedraw: 10,
  mostRedraw: 100,
  /** Between the pieces of a password at a console. */
  unreadPiece: 20,
};

/** A text box takes an Enter that comes sooner after text for a part of a paste. */
export const ENTER_AFTER_TEXT_MS = 150;

/** Text that has not shown for this long is not going to. */
export const SILENT_FIELD_MS = { local: 150, remote: 1000 };

/** How long a reader may be quiet over a hidden line before it is given up: before it has answered the probe, and after. */
export const HIDDEN_LINE_MS = {
  probed: { atPrompt: 300, otherwise: 3000 },
  unknown: { atPrompt: 300, otherwise: 300 },
  known: { atPrompt: 3000, otherwise: 20_000 },
};

export const TERMINAL_MS = {
  /** A reply to a query that the program has not come to read by then is dropped. */
  replyLifetime: 1000,
  /** Time for a program to get from printing its question to reading the answer. */
  aboutToRead: 50,
  /** Time for Ctrl+C to reach a program behind a relay, and for that to end. */
  farInterrupt: 1500,
  /** How long characters are held back because a secret starts like them: a few, many before a line end, and with nothing after them. */
  secretStart: 10,
  wrappedSecret: 300,
  slowSecret: 3000,
  /** A flood that nobody attends to is held back for at least this long at a time. */
  unattendedRest: 250,
  /** Output this soon after a key may be its echo. */
  echo: 1000,
  /** A person who types nothing for this long has handed control back. */
  idlePerson: 60_000,
  /** A program that has worked for this long after its question is not about to ask it again. */
  askingAgain: 1500,
  /** How long a program may take to refuse a password, and how long after it a person may still try it again. */
  checkingPassword: 6000,
  secondTry: 120_000,
  /** How long a person's next line waits for the prompt, before all their lines are typed ahead. */
  nextPrompt: 250,
  /** A viewer's status is worked out at most this often. */
  viewerStatus: 40,
};
