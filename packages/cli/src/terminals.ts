/** --list, --close and --web: what a user does with all of their open terminals. */
import {
  hasCode,
  type InternalRunner,
  LIMITS,
  listOn,
  newLinkKey,
  RUN_OPTIONS,
  SERVER_SETTINGS,
  withToolNames,
} from '@shuck/core/internal';
import { isInsideShuck, UserTerminals } from '@shuck/core/sharing';
import type { Given } from './flags.js';
import { runnerFor } from './limits.js';
import { stderr, stdout } from './own-streams.js';
import { STATUS } from './report.js';
import { onTermination } from './termination.js';
import { readOption } from './values.js';

const CLOSE_LIMIT_MS = 5000;

const isLimited = ({ limits }: InternalRunner): boolean => Boolean(limits.allowCommands || limits.sandbox);

export async function list(given: Given): Promise<number> {
  const runner = await runnerFor(given);
  const { terminals, table, lacks, gone } = isLimited(runner)
    ? await listOn(await runner.host(), { scope: runner.scope() })
    : await listOn(new UserTerminals(), {});
  stdout.write(given.json ? `${JSON.stringify(withToolNames({ terminals, note: lacks }))}\n` : table);
  for (const note of [lacks, !given.json && gone]) if (note) stderr.write(`shuck: ${note}\n`);
  return lacks ? STATUS.ownError : 0;
}

/** A prompt is left in good order, and what the program had still to say is printed. */
export async function close(given: Given): Promise<number> {
  const runner = await runnerFor(given);
  const timeoutMs = readOption(RUN_OPTIONS.timeoutMs, given, {}) ?? CLOSE_LIMIT_MS;
  for (const sessionId of given.close ?? []) {
    const result = await runner.run('', [], { sessionId, keepOpen: false, timeoutMs }).catch((error) => {
      // It may be a stdio server's own, or another call may hold it.
      if (isLimited(runner) || !(hasCode(error, 'NO_SESSION') || hasCode(error, 'LIMIT_REACHED')))
        throw error;
      return { stdout: '', sessionId, refusal: error };
    });
    stdout.write(result.stdout);
    if ('note' in result) stderr.write(`${result.note?.replace(/^/gm, 'shuck: ')}\n`);
    if (!result.sessionId) continue;
    await new UserTerminals()
      .close(sessionId)
      .catch((error) => Promise.reject('refusal' in result ? result.refusal : error));
  }
  return 0;
}

export async function web(given: Given): Promise<number> {
  const { servePage } = await import('@shuck/web');
  const key = newLinkKey();
  const port = readOption(SERVER_SETTINGS.port, given, {});
  const page = await servePage({
    host: new UserTerminals(),
    key,
    isOwners: !isInsideShuck(),
    port,
    recordDir: readOption(LIMITS.recordDir, given),
  });
  stdout.write(`${page.url}/#key=${key}\n`);
  stderr.write(
    'shuck: Open this link to see your terminals. Whoever has it can type in them. Ctrl+C stops the page.\n',
  );
  await new Promise((resolve) => onTermination(resolve));
  await page.close();
  return 0;
}
