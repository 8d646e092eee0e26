/**
 * All that a result's note says of what happened. Each notice is a code with values, and only this file words it.
 * What to send next is api/advice.ts, and why a call did not run is refusals.ts.
 */
import { quote } from './errors.js';

declare const worded: unique symbol;

/** Only `notice` makes one, so no sentence reaches a note from anywhere else. */
export type Notice = string & { readonly [worded]: true };

const quoted = (texts: readonly string[], most: number): string => texts.slice(0, most).map(quote).join(', ');

const WHY_NO_REPLY = {
  noChoice: 'it is none of the choices that the question offers',
  oneKey: 'the question takes a single key',
  mayTakeOneKey: 'the question may take a single key',
  isCommand: 'it reads as a command, and not as a reply',
  cameAgain: 'the question came again, so the last reply was refused',
  onlyPauses: 'the program only waits for Enter',
};
export type WhyNoReply = keyof typeof WHY_NO_REPLY;

const WHY_NO_CLICK = {
  noMouse: 'the program does not take the mouse. Use other keys',
  notShown: 'it is not on the screen',
  shownTwice: 'it stands on more than one row. Give more of its text',
  tooFar: 'this program takes no click past cell 95. Lower cols',
};
export type WhyNoClick = keyof typeof WHY_NO_CLICK;

const someone = (isPerson: boolean): string => (isPerson ? 'a person' : 'another caller');

const WHY_NOT_ENTERED = {
  lost: 'a part of it did not arrive, not even when it was typed slowly. The program may take only shorter lines',
  tab: 'its tab did not arrive as one. Write spaces or \\t instead',
  answered: 'the program acted on its text before Enter. The output has what it printed',
  'too-long': 'the terminal over there keeps only 4,095 bytes of a line. Split it into shorter ones',
  'reader-left': 'its reader ended while it was being typed',
  'broken-off': 'the call or the program ended while it was being typed',
};

const ABOUT_INPUT = {
  lineNotEntered: (why: keyof typeof WHY_NOT_ENTERED, isErased: boolean) =>
    `The next line was not entered, because ${WHY_NOT_ENTERED[why]}.${isErased ? '' : ' A part of it may still stand on the line. To clear that, send the key Ctrl+C by itself.'}`,
  endOfFileWithheld: () =>
    'The program behind the relay got no end-of-file, since that could answer a question. If it only reads data, end the input with the key Ctrl+D.',
  enterUnechoed: () =>
    'The last line arrived whole, but nothing has followed its Enter. If that was lost on the way, send the key Enter.',
  lineUnchecked: (why: 'got no echo' | 'is longer than the screen') =>
    `A line ${why}, so it was not checked before its Enter.`,
  noReply: (why: WhyNoReply, isAmongCommands: boolean) =>
    `The next line was not typed, because ${WHY_NO_REPLY[why]}. To type it here all the same, send it as an answer, or ${isAmongCommands ? 'first in the input of the next call on an open terminal' : 'as keys'}.`,
  textLeft: (byPerson: boolean | undefined) =>
    `The next line was not typed, because ${byPerson === undefined ? 'an earlier line' : someone(byPerson)} has left text on the line, which it would join. To clear that, send the key ${byPerson === undefined ? 'Ctrl+C' : 'Ctrl+U'} by itself.`,
  statementLeft: (byPerson: boolean) =>
    `The next line was not typed, because ${someone(byPerson)} has left a statement unfinished, which it would join. In a shell the key Ctrl+C drops that. To finish it, send the rest as keys.`,
  refusedStatementLeft: () =>
    'The next line was not typed, because it would join the start of the statement that was refused. In a shell the key Ctrl+C drops that. To finish it in another way, send the rest as keys.',
  transactionLeft: (byPerson: boolean) =>
    `The next line was not typed, because ${someone(byPerson)} has left a transaction open, of which it would be a part. If that is meant, send it again.`,
  questionUnseen: (byPerson: boolean) =>
    `The next line was not typed, because it would go to a question or a reader to which ${someone(byPerson)} has led, and which you had not been shown. If that is meant, send it again.`,
  mayAskUnseen: () =>
    'The next line was not typed, because it reads as a command, and the last command still reads the terminal. It may have asked a question into a file or a pipe. If the line is data for it, send it in a call of its own.',
  tabCompletes: () =>
    'The next line was not typed, because this program would complete a word at its tab. Write spaces or \\t instead.',
  questionGone: (prompt: string) =>
    `The question ${quote(prompt)} is no longer asked, so the input was not typed. What is sent next goes to what reads now.`,
  keptForShell: () =>
    "The next line reads as a command, so it was kept for the shell's prompt. If it is data for the remote program, send it in a call of its own.",
  readsNoInput: () => 'This program reads no input.',
  inputAtScreen: () =>
    'Input is typed at prompts, and a screen or a menu has none. Send keys, such as paste:TEXT and then Enter.',
  stoppedOnFailure: (status: number) =>
    `The last line failed with status ${status}, so nothing more was typed.`,
  stoppedOnError: () => 'The last line failed with an error, so nothing more was typed.',
  stoppedOnUnknown: () => 'It is unknown whether the last line failed, so nothing more was typed.',
  lastLineUnended: () =>
    'The last line of input had no newline at its end. A script that reads lines may have passed it over.',
  dataEndsEarly: () =>
    'The rest of the data was not given, because it holds Ctrl+Z, which is end-of-file on Windows. Give it as a file.',
  dataUnended: () =>
    'The program shows no prompt, so it got the input exactly as given, with no newline at its end. If it waits for one, send a newline.',
  callBrokenOff: (lines: number, keys: number) =>
    `An earlier call was broken off. Lines that it had not typed: ${lines}. Keys not sent: ${keys}.`,
};

const ABOUT_REPLIES = {
  typedInPart: (typed: string, reply: string) =>
    `The question took ${[...typed].length === 1 ? 'one key' : `${[...typed].length} keys`}, so only ${quote(typed)} of ${quote(reply)} was typed.`,
  fieldDiffers: (shown: string, reply: string) =>
    `Enter was not pressed: the field shows ${quote(shown)}, and not ${quote(reply)}.`,
  notInMenu: (reply: string, items: string[]) =>
    `Enter was not pressed: ${quote(reply)} could not be chosen among ${quoted(items, 20)}.`,
  replyBrokenOff: () => 'A reply was broken off before its Enter.',
  answerRefused: () => 'The question came again after its answer, so that was refused.',
  answerNotForNew: () =>
    'This asks for a new password, so it did not get the reply that an earlier question had. Give its reply under a key with the word "new".',
  noAnswerMatches: (parts: string[]) => `No unused answer matches this question: ${quoted(parts, 5)}.`,
  noMenuMatches: (parts: string[]) =>
    `This screen is no menu that an unused answer matches: ${quoted(parts, 5)}. Use keys.`,
  answersUnused: (parts: string[]) =>
    `These answers have not been asked for yet, and are not kept for the next call: ${quoted(parts, 5)}.`,
  secretRefused: () => 'The question came again after its secret, so that was refused.',
  secretEchoed: () =>
    'The secret was not typed, because the question showed its first character, and so is no password prompt. That character was erased.',
  notAtPrompt: (pattern: string) =>
    `The next line was not typed, because the last line does not match the prompt ${quote(pattern)}. A question takes an answer or keys.`,
  promptTooCostly: () =>
    'The prompt has been given up, because its pattern takes too long. Give a simpler one.',
  waitsForPrompt: () =>
    'The next line was not typed, because it is meant for a command prompt, and this is a question. Give its reply as an answer.',
  secretAtQuestion: (name: string) =>
    `The secret ${quote(name)} was not typed, because this is no password prompt.`,
  secretForOthers: (name: string, readers: readonly string[], reader: string) =>
    `The secret ${quote(name)} was not typed, because it is only for ${readers.join(', ')}, and the reader is ${reader || 'unknown'}.`,
  secretAtScreen: () =>
    'A named secret is typed only at a password prompt, and not on a screen. Ask a person to type it there.',
};

const ABOUT_KEYS = {
  keysAfterInput: () =>
    'Keys come after the input, which waits for a prompt. To interrupt a busy program, send the key alone.',
  textTypedInPart: (left: number) =>
    `A text among the keys was typed but for its last ${left === 1 ? 'line' : `${left} lines`}. To go on, leave out the lines before.`,
  readsNoKeys: () => 'This program reads no keys. Ctrl+C ends it.',
  takesNoPaste: () =>
    'The program takes no paste now, so each line end in it would be an Enter. To type it all the same, use text: in place of paste:.',
  notClicked: (text: string, why: WhyNoClick) => `${quote(text)} could not be clicked: ${WHY_NO_CLICK[why]}.`,
  misspeltKey: (key: string, meant: string) =>
    `${quote(key)} is no key, and was taken for text. The key is ${meant}.`,
  commasPartKeys: () =>
    "Commas part the keys, and were not typed. To type one, start the text with text:, as in --keys 'text:hello, world'.",
};

interface LayerEnd {
  name: string;
  status?: number;
  isFollowed?: boolean;
  hasPrompted: boolean;
  isInferred: boolean;
}

function layerEnded(
  { name, status, isFollowed, hasPrompted, isInferred }: LayerEnd,
  isDuringCall: boolean,
): string {
  if (isFollowed && !hasPrompted && status !== undefined)
    return `${name} has shown no prompt, and its line ended with status ${status}.`;
  const verb = isInferred ? 'seems to have ended' : 'has ended';
  const since = isDuringCall ? '' : ' since the last input';
  const withStatus = `${isFollowed ? 'and its line ended ' : ''}with status ${status}`;
  const how = status === undefined ? 'and its status is unknown' : withStatus;
  return `${name} ${verb}${hasPrompted ? since : ' before its first prompt'}, ${how}.`;
}

const FAR_ENDS = {
  interrupted: 'The program behind the relay got Ctrl+C, and has ended since.',
  'hung-up':
    'The program behind the relay was not seen to stop. It may take the hang-up for end-of-file, and may still run.',
  'no-terminal':
    'The program behind the relay has no terminal, so it got no signal. It gets end-of-file if it reads, and may still run.',
  left: 'Leaving a multiplexer or a console ends nothing there, so its programs may still run.',
};

const ABOUT_SHELLS = {
  layerEnded,
  readerChanged: (byPerson: boolean) =>
    `Since your last call, ${someone(byPerson)} has entered or left a shell or a program here.`,
  goesToPane: (prompt: string) => `What is typed from now on goes to the prompt ${quote(prompt)}.`,
  goesTo: (name: string, where: string | undefined, isRemote: boolean) => {
    const machine = isRemote ? 'on the other machine, or in the container' : 'on this machine';
    return `What is typed from now on goes to ${name} ${where ? `at ${where}` : machine}.`;
  },
  linesFailed: (first: { line: string; exitCode?: number }[], count: number) => {
    const named = first.map(
      ({ line, exitCode }) => `${quote(line.replace(/\n.*/s, ''))} with status ${exitCode}`,
    );
    const more = count > first.length ? `, and ${count - first.length} more` : '';
    return `${count === 1 ? 'An earlier line' : 'Earlier lines'} failed: ${named.join(', ')}${more}.`;
  },
  ownCommandEnded: (line: string, status: number | undefined) =>
    `The line ${quote(line.trimEnd())} has ended${status === undefined ? '' : `, with status ${status}`}. Someone else has used this terminal since, and the output may hold theirs after yours.`,
  statusesUnknown: (prompt: string) =>
    `The shell with the prompt ${quote(prompt)} has none of shuck's hooks, so the statuses of its commands are unknown. To see one, ${/[A-Z]:\\/.test(prompt) && !prompt.startsWith('PS ') ? 'send `echo %errorlevel%` after it' : 'add `; echo $?` to its line'}.`,
  mayBeAtWork: () =>
    'This was seen behind a relay, where a question cannot be told from a command at work. The remote command may still be running, so check that before you run it again.',
  stoppedByTerminal: (name: string) =>
    `${name} has been stopped by the terminal, since it tried to read it or to set its modes from the background, as a child of timeout does. Nothing can be typed at it. Run it in the foreground, as with \`timeout --foreground\`.`,
  connectionClosed: (end: keyof typeof FAR_ENDS) => FAR_ENDS[end],
  keptOpen: () =>
    'The program is behind a relay, where ending the connection could answer it. So the terminal stays open for 24 hours. If this process ends first, the program may get end-of-file and go on.',
  rolledBack: () =>
    'A transaction was begun, and was not committed. Leaving the prompt has rolled it back, if it was still open.',
  commitFailed: () => 'The transaction had failed, so its commit has rolled it back.',
  pathPending: () =>
    'Your login shell had not told its PATH yet, so a program that it adds may not have been found. Try again in a moment.',
};

const ABOUT_WAITS = {
  nothingMatched: () => 'The program has ended, and nothing matched.',
  textNeverCame: (text: string) => `The program has ended, and ${quote(text)} has not come.`,
  noConditionHeld: () => 'The call timed out, and no condition held.',
  neverCame: (text: string) => `${quote(text)} did not come onto the screen within two seconds.`,
  waitGivenUp: (pattern: string, cause: string) =>
    `The wait for ${quote(pattern)} was given up: ${cause}. Use a pattern with no nested repeats.`,
  stillWaiting: () =>
    'The call timed out, and none of these terminals has ended, asked or matched. Their output stays unread. Send it again to go on waiting.',
  nothingToWaitFor: () =>
    'There is nothing to wait for: the end of each of these terminals, or of its last command, has been reported.',
  listIgnoresWaits: () =>
    'A list waits for nothing and searches nothing, so the fields for that were ignored.',
  shuttingDown: () =>
    'shuck is shutting down, and has ended the program. The output is what came until then. Check what it has done before you run it again.',
};

/** What has happened on a terminal while no call was on it. */
export type Unreported = { id: string } & (
  | { type: 'ended' | 'command-ended'; status: number }
  | { type: 'asks'; prompt: string }
);

function describe(event: Unreported): string {
  if (event.type === 'asks') return `${quote(event.id)} waits at ${quote(event.prompt)}.`;
  return `${event.type === 'ended' ? '' : 'The command in '}${quote(event.id)} has ended, with status ${event.status}.`;
}

const ABOUT_TERMINALS = {
  meanwhile: (events: Unreported[]) => `Meanwhile: ${events.map(describe).join(' ')}`,
  hasEnded: (status: number | null) =>
    status === null ? 'The terminal was closed.' : `The program has ended, with status ${status}.`,
  isGone: (why: string) => `The terminal is gone: ${why}.`,
  replacesUnread: (id: string, end: string) =>
    `This replaces an earlier ${quote(id)} that nobody had read: ${end}.`,
  renamed: (name: string, id: string) =>
    `This terminal was called ${quote(name)}. Another took that name while this one could not be reached, so it is now ${quote(id)}.`,
  replicaGone: (name: string) =>
    `The replica that had ${quote(name)} has ended or does not answer. If it comes back, its terminal is listed under a new id.`,
  listIncomplete: (causes: string[]) => `This list may lack terminals. ${causes.join('. ')}.`,
  recentlyGone: (names: string[]) =>
    `These have gone within the last hour, and the view "all" still reads them: ${names.join(', ')}.`,
  personTyped: () => 'A person has typed in this terminal, and the output holds what happened.',
  personNotNeeded: () => 'The program has gone on before any person typed, so the request for one is over.',
};

const MAX_NAMED_LINES = 5;

const ABOUT_OUTPUT = {
  passwordHidden: () => 'A password that the program printed is shown as [hidden].',
  notUtf8: () =>
    'Some output was not UTF-8, and is shown as \ufffd. For the exact bytes, send it through base64 or iconv.',
  movesDropped: () =>
    'The last output took too long to draw, so its end is given without the moves of the cursor, and may repeat lines that were redrawn.',
  paneScrolled: () =>
    "Lines have scrolled out of the multiplexer's window, or were cleared, and are not in this output. Its own history has them: see `tmux capture-pane -p -S -`, or screen's `hardcopy -h`.",
  bytesDropped: (bytes: number) =>
    `The output file has only the start and the newest 256 MiB: ${bytes} bytes between them were dropped.`,
  clientMayCut: (file: string | undefined) =>
    `This result is so long that your client may cut out its middle. ${file ? `To read its text, send ${JSON.stringify({ output_file: file })} with grep or from_line` : 'No copy could be written'}.`,
  clientMayCutSearch: (cap: number) =>
    `This result is so long that your client may cut out its middle. If so, ask again with a max_output_bytes under ${cap}.`,
  linesMatch: (count: number, all: number) => `${count} of ${all} lines match.`,
  lineCount: (all: number) => `The output has ${all} lines.`,
  lineForGap: (line: number, bytes: number) =>
    `Line ${line} stands for ${bytes} bytes that were dropped, and so could not be read.`,
  linesCut: (lines: number[], hasPattern: boolean) => {
    const named =
      lines.slice(0, MAX_NAMED_LINES).join(', ') + (lines.length > MAX_NAMED_LINES ? ' and more' : '');
    const which =
      lines.length > 1
        ? `Lines ${named} are longer than the cap, and were`
        : `Line ${named} is longer than the cap, and was`;
    return `${which} cut${hasPattern ? ' down to the match or the start' : ''}.`;
  },
  moreLines: (from: number) => `There is more from line ${from} on.`,
  searchTooCostly: (pattern: string) =>
    `The search for ${quote(pattern)} took too long or too much memory, and was stopped. Use a simpler pattern with no nested repeats, or try again when fewer searches run.`,
  searchFailed: (cause: string) => `The output could not be searched: ${cause}.`,
};

const ABOUT_FILES = {
  copied: (bytes: number, target: string) => `Copied ${bytes} bytes to ${quote(target)}.`,
  copiedSoFar: (bytes: number, size: number | undefined) =>
    size === undefined ? 'Waiting to copy' : `Copied ${bytes} of ${size} bytes`,
  copyTimedOut: (bytes: number, size: number | undefined, isUntouched: boolean) =>
    `The copy timed out${size === undefined ? '' : ` after ${bytes} of ${size} bytes`}. The target is ${isUntouched ? 'as it was' : 'either as it was, or whole'}. Send it again with a larger timeout.${bytes ? '' : ' If no byte moves then, the link may drop control sequences.'}`,
  outputAmidCopy: () => 'Another job has printed during the copy, and some of that is missing.',
  pictureNotDrawn: (cause: string) => `The picture could not be drawn: ${cause}.`,
  notSaved: (what: 'picture' | 'trace', cause: string) => `The ${what} could not be saved: ${cause}.`,
  recordingFailed: (cause: string) =>
    `The recording could not be written (${cause}), so it lacks what happens from here on.`,
  recordingFull: () => 'The recording has reached 64 MiB, and lacks what happens from here on.',
  recordingDeleted: () =>
    'The recording has been deleted or moved, with its folder or by itself, so it may lack what has happened here.',
  historyFailed: (cause: string) =>
    `The owner's history could not be written (${cause}), so it lacks a command.`,
};

const stopped = (why: string, isBegun: boolean): string =>
  `${why}, so nothing more was typed.${isBegun ? ' Its start was typed earlier, and has not run. In a shell Ctrl+C drops that, and elsewhere closing the terminal does.' : ''}`;

const ABOUT_RULES = {
  lineDenied: (reason: string, isBegun: boolean) =>
    stopped(`The owner's policy denies the next line: ${reason}`, isBegun),
  lineDeclined: (text: string, isBegun: boolean) => stopped(`The owner has declined ${quote(text)}`, isBegun),
  tooLongToApprove: (reason: string, isBegun: boolean) =>
    stopped(
      `The next line needs an approval, and is over 64 KiB, which is too long to show: ${reason}`,
      isBegun,
    ),
  policyFailed: (message: string) => `${message}.`,
  needsApproval: (reason: string, page?: string) =>
    `This has not run. It needs the owner's approval, since ${reason}. They give it ${page ? `at ${page}#approvals, or ` : ''}with \`shuck --approve\`, at a terminal of their own.`,
  dialogTooSmall: () =>
    "Your client's dialog could not show the whole command, so the owner was not asked there.",
  sandboxReadOnly: (name: string) =>
    `The sandbox keeps ${name} read-only, since what it names would run outside. The owner can open it with --sandbox-write ${name}.`,
  sandboxHidesOnlyNow: (folders: string[]) =>
    `The sandbox hides the credentials in ${folders.join(' and ')} only as they are now, and not once they are made anew: there are too many entries.`,
};

const NOTICES = {
  ...{ ...ABOUT_INPUT, ...ABOUT_REPLIES, ...ABOUT_KEYS, ...ABOUT_SHELLS, ...ABOUT_WAITS },
  ...{ ...ABOUT_TERMINALS, ...ABOUT_OUTPUT, ...ABOUT_FILES, ...ABOUT_RULES },
};

export const notice = <Code extends keyof typeof NOTICES>(
  code: Code,
  ...values: Parameters<(typeof NOTICES)[Code]>
): Notice => (NOTICES[code] as (...given: unknown[]) => Notice)(...values);

/** Each stands on a line of its own, unless they belong `together`. */
export const joinNotices = (
  notices: (Notice | undefined | false | 0)[],
  together = false,
): Notice | undefined => (notices.filter(Boolean).join(together ? ' ' : '\n') as Notice) || undefined;

/** `result`, with one more line in its note. */
export const withNotice = <Result extends { note?: string }>(
  result: Result,
  added: Notice | undefined,
): Result => (added ? { ...result, note: result.note ? `${result.note}\n${added}` : added } : result);
