/** The requests that only read a terminal's text, while it is open or after it has gone. */
import { type CallResult, typesSomething } from '../../engine/call/call.js';
import { lazy } from '../../lazy.js';
import { withNotice } from '../../notices.js';
import type { OutputFiles } from '../../storage/output-file.js';
import type { Search } from '../../storage/search.js';
import type { ReadRequest, Request, SessionRequest } from '../host/requests.js';
import type { Registry } from './registry.js';
import { capOf, readKept, readOpen, readRest, readResult } from './whole-text.js';

type Scoped<Kind> = Request & Kind;

export const loadCommandsView: () => Promise<typeof import('./commands-view.js')> = lazy(
  () => import('./commands-view.js'),
);
export const loadSearch: () => Promise<typeof import('../../storage/search.js')> = lazy(
  () => import('../../storage/search.js'),
);

export const searches = ({ grep, fromLine }: Search): boolean => grep !== undefined || fromLine !== undefined;

/** For a caller whose terminal has gone before it had read its own command's end. */
export async function restFor(
  registry: Registry,
  { id, call, scope }: Scoped<SessionRequest>,
  files: OutputFiles,
): Promise<CallResult | undefined> {
  const kept = typesSomething(call) || call.copy ? undefined : registry.findKept(id, scope);
  const [work, text] = [kept?.unfinished.take(call.caller), await kept?.text];
  if (!kept || !text || work?.position === undefined) return undefined;
  const result = await readRest(text, work, kept, capOf(call), files);
  if (result.stdout) await call.onOutput?.(result.stdout);
  return result.stdout || result.exitCode !== null ? result : undefined;
}

export async function readAll(
  registry: Registry,
  { id, call, scope }: Scoped<ReadRequest>,
  files: OutputFiles,
): Promise<CallResult> {
  const cap = capOf(call);
  const kept = registry.findKept(id, scope);
  const keptText = await kept?.text;
  const view = call.view === 'commands' ? await loadCommandsView() : undefined;
  if (kept && keptText) {
    return readResult(
      await (view?.ofKept(keptText, cap, files) ?? readKept(keptText.cut, cap, files)),
      kept.listed,
    );
  }
  const session = registry.find(id, scope);
  const listed = await session.describe();
  const { transcript } = session.program;
  const rest = session.isClosed ? '' : transcript.unjournalled();
  const cut = await (view?.ofOpen(session.program, rest, cap) ?? readOpen(transcript.journal, rest, cap));
  return { ...readResult(cut, listed), sessionId: session.id };
}

/** A copy of a long journal would take longer than the search, and push other output files out. */
export async function searchOpen(
  registry: Registry,
  { id, call, scope }: Scoped<ReadRequest>,
): Promise<CallResult | undefined> {
  if (!searches(call) || call.view === 'commands' || registry.findKept(id, scope)) return undefined;
  const session = registry.find(id, scope);
  const [listed, { searchInPlace }] = [await session.describe(), await loadSearch()];
  const { transcript } = session.program;
  const found =
    !session.isClosed && (await searchInPlace(transcript.journal, transcript.unjournalled(), call));
  return found
    ? { ...withNotice(readResult({ text: found.stdout }, listed), found.note), sessionId: session.id }
    : undefined;
}
