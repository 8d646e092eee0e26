/** A call on several terminals. They may be on different hosts, so each gets a wait of its own, and the first to end is read. */
import { setMaxListeners } from 'node:events';
import type { AccessScope } from '../access/access-scope.js';
import { type Call, type CallResult, resultWith } from '../engine/call/call.js';
import { hasCode } from '../errors.js';
import { type Host, keyOfId } from '../hosting/host/host.js';
import type { Named } from '../hosting/host/requests.js';
import { type Notice, notice, withNotice } from '../notices.js';
import { forCaller } from './listing.js';
import { whileReporting } from './progress.js';

interface Several {
  ids: string[];
  named: Named;
}

interface Waited extends CallResult {
  id: string;
}

async function firstOf(host: Host, ids: string[], call: Call, scope: AccessScope): Promise<Waited[]> {
  const others = new AbortController();
  const stop = (): void => others.abort(call.signal?.reason);
  const waiting = {
    until: call.until,
    caller: call.caller,
    timeoutMs: call.timeoutMs,
    signal: others.signal,
  };
  const results: Waited[] = [];
  call.signal?.addEventListener('abort', stop);
  // Node would warn of a leak at the eleventh listener.
  setMaxListeners(0, others.signal);
  const waits = ids.map(async (id) => {
    const result = await host.run({ type: 'wait', id, call: waiting, scope }).catch(async (error) => {
      const hasGone = hasCode(error, 'NO_SESSION') && (await host.find({ sessionId: id })) === 'gone';
      return hasGone ? resultWith({ isPassedOver: true }) : Promise.reject(error);
    });
    results.push({ ...result, id });
    if (!result.isPassedOver && !result.timedOut) stop();
  });
  try {
    await Promise.all(
      waits.map((wait) => wait.catch((error) => others.signal.aborted || Promise.reject(error))),
    );
    call.signal?.throwIfAborted();
    return results;
  } finally {
    stop();
    call.signal?.removeEventListener('abort', stop);
  }
}

/** The first terminal with something to tell, and its result. Another call may have taken that result meanwhile. */
async function readFirst(
  host: Host,
  { ids, named }: Several,
  call: Call,
  scope: AccessScope,
): Promise<{ first?: Waited; read?: CallResult; timedOut: boolean }> {
  const deadline = performance.now() + call.timeoutMs;
  for (;;) {
    const waited = await firstOf(
      host,
      ids,
      { ...call, timeoutMs: Math.max(deadline - performance.now(), 1) },
      scope,
    );
    const timedOut = waited.some((result) => result.timedOut);
    const stillAsking = timedOut ? undefined : waited.find(({ waiting }) => waiting);
    const first = waited.find((result) => !result.isPassedOver && !result.timedOut) ?? stillAsking;
    if (!first) return { timedOut };
    try {
      return {
        first,
        read: await host.run({ type: 'send', id: first.id, named, call: { ...call, until: ['now'] }, scope }),
        timedOut: false,
      };
    } catch (error) {
      if (!hasCode(error, 'NO_SESSION')) throw error;
    }
  }
}

export async function waitOnSeveral(
  host: Host,
  several: Several,
  call: Call,
  scope: AccessScope,
): Promise<CallResult> {
  const { ids } = several;
  // A terminal that has its result at once would cut off the refusal of a mistyped name.
  for (const id of ids)
    if ((await host.find({ sessionId: id })) === 'unknown') await firstOf(host, [id], call, scope);
  const { first, read, timedOut } = await whileReporting(call, '', () =>
    readFirst(host, several, call, scope),
  );
  const listed = await host.list({ scope, sessionIds: ids, withGone: true });
  const terminals = ids
    .flatMap((id) => listed.find(({ sessionId }) => keyOfId(sessionId) === keyOfId(id)) ?? [])
    .map(forCaller);
  if (!first || !read) {
    const note = notice(timedOut ? 'stillWaiting' : 'nothingToWaitFor');
    return resultWith({ timedOut, terminals, note, isReading: true });
  }
  const { matched, note, fellShort, id } = first;
  const result = {
    ...read,
    sessionId: read.sessionId ?? id,
    terminals,
    fellShort,
    ...(matched !== undefined && { matched, isMet: true }),
  };
  return withNotice(result, note as Notice | undefined);
}
