import type { Call } from '../engine/call/call.js';
import { CALL_MS } from '../engine/detect/timings.js';

/** For a wait outside any one terminal. A client gives up on a call that shows no progress. */
export async function whileReporting<T>(
  call: Pick<Call, 'onProgress'>,
  text: string,
  wait: () => Promise<T>,
): Promise<T> {
  const report = async (): Promise<unknown> => call.onProgress?.(text);
  const timer = setInterval(() => report().catch(() => {}), CALL_MS.progress);
  try {
    return await wait();
  } finally {
    clearInterval(timer);
  }
}
