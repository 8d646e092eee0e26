import type { CallToolResult } from '@modelcontextprotocol/server';
import {
  type AdviceContext,
  CALL_OPTIONS,
  type CallResult,
  endingOf,
  fieldOf,
  fieldTerms,
  type InternalRunner,
  messageOf,
  noteFor,
  notice,
  publicPartOf,
  statesOf,
  type Vocabulary,
  withNotice,
  withToolNames,
} from '@shuck/core/internal';
import type { Quirks } from './client-traits.js';
import type { ToolCall } from './schema.js';

const VOCABULARY: Vocabulary = {
  ...fieldTerms((name) => (CALL_OPTIONS[name] && fieldOf(name, CALL_OPTIONS[name])) ?? name),
  keepOpen: 'keep_open true',
  changes: 'view "changes"',
  goOn: (sessionId, next) => `Send ${JSON.stringify({ session_id: sessionId, ...next })}`,
  close: () => 'keep_open false',
  readRest: (file) =>
    `To read or search them, send ${JSON.stringify({ output_file: file })} with grep or from_line`,
};

/** Room for the note, which is added later. */
const NOTE_BYTES = 1000;

/** For a client that cuts long results by itself, and keeps nothing of what it has cut. */
export async function withCopyIfCut(
  served: CallResult,
  { options }: ToolCall,
  { pastBytes, cap }: NonNullable<Quirks['cuts']>,
  runner: InternalRunner,
): Promise<CallResult> {
  if (Buffer.byteLength(JSON.stringify(publicPartOf(served))) + NOTE_BYTES <= pastBytes) return served;
  if (options.grep !== undefined || options.fromLine !== undefined)
    return withNotice(served, notice('clientMayCutSearch', cap));
  return withNotice(
    served,
    notice('clientMayCut', await runner.keep((served.preamble ?? '') + served.stdout)),
  );
}

/** What a reader who gets only text has to know beside the output. */
function asideOf(served: CallResult, { sessionId, keepOpen }: ToolCall['options'], note: string): string {
  const { preamble, exitCode, lastExitCode, signal, isReading, isMet, matched, terminals } = served;
  return [
    preamble && `Before the first prompt:\n${preamble.trimEnd()}`,
    // Of several terminals, the text has to say which one this is about.
    sessionId?.includes(',') && terminals && statesOf(served),
    !isReading && exitCode && !signal && `The program exited with code ${exitCode}.`,
    lastExitCode && `The last command exited with code ${lastExitCode}.`,
    isMet && `Matched: ${JSON.stringify(matched)}.`,
    endingOf(served, sessionId !== undefined && keepOpen === false),
    note,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function toolResult(
  served: CallResult,
  { options, asJson }: ToolCall,
  { dropsContent }: Quirks,
  links: Pick<AdviceContext, 'userUrl' | 'ownersPage'>,
): CallToolResult {
  const { userUrl } = links;
  const { note: _, ...result } = publicPartOf(served);
  const isFirst = options.sessionId === undefined;
  const note = noteFor(served, VOCABULARY, {
    isFirst,
    closes: !isFirst && options.keepOpen === false,
    ...links,
  });
  // Some clients show the model the structured result and nothing else, so the note stands in both. It comes last, where no cut takes it.
  const structuredContent = withToolNames({ ...result, ...(note && { note }), ...(userUrl && { userUrl }) });
  const pictures = served.image
    ? [{ type: 'image' as const, mimeType: 'image/png', data: served.image }]
    : [];
  const aside = asideOf(served, options, note);
  const texts =
    asJson || dropsContent ? [JSON.stringify(structuredContent)] : [result.stdout, ...(aside ? [aside] : [])];
  return {
    ...(served.wasCut && { isError: true }),
    ...(!(dropsContent && served.image) && { structuredContent }),
    content: [...texts.map((text) => ({ type: 'text' as const, text })), ...pictures],
  };
}

export const toolError = (error: unknown): CallToolResult => ({
  isError: true,
  content: [{ type: 'text', text: messageOf(error, VOCABULARY) }],
});
