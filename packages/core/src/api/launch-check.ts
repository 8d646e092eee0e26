/** The owner's say in a launch. */

import { resolve } from 'node:path';
import { type SecretSources, secretValues } from '../access/named-secrets.js';
import { type Call, type CallResult, resultWith, withApproval } from '../engine/call/call.js';
import type { PolicyCall, PolicyStart } from '../engine/gate/terminal-policy.js';
import type { Line } from '../engine/records/history-writer.js';
import { withoutSecrets } from '../engine/secrets/redactor.js';
import { hasCode, quote, ShuckError } from '../errors.js';
import type { Start } from '../hosting/host/requests.js';
import { ownFolder } from '../paths.js';
import { ApprovalFiles, type Approvals, answerTo, MAX_APPROVED_LENGTH, withId } from '../policy/approvals.js';
import { hasRules } from '../policy/policy-file.js';
import { loadJudge, reasonOf, strictestOf } from '../policy/rulings.js';
import { namesSecret, withoutEvidentSecrets } from '../storage/evident-secrets.js';
import { logCommand } from '../storage/history.js';
import { HIDDEN, shellWords } from '../text.js';
import { inputOf } from './approved-input.js';
import { whileReporting } from './progress.js';

/** A request is kept in a file, and loses nothing by hiding too many values. */
const MAY_BE_SECRET = /pass|secret|token|key|credential/i;

type Program = Pick<Start, 'command' | 'args' | 'cwd' | 'env' | 'name'>;

const lineOf = ({ command, args }: Program): string => shellWords([command, ...args]);

/** A variable can change what a command does, so the person sees those too. */
const variablesOf = ({ env = {} }: Program): string =>
  Object.entries(env)
    .map(
      ([name, value]) =>
        `${shellWords([name])}=${MAY_BE_SECRET.test(name) || namesSecret(name) ? HIDDEN : shellWords([withoutEvidentSecrets(value)])} `,
    )
    .join('');

/** Throws if it is denied or declined. Gives the call's result if it has to wait, and otherwise its line for the history. */
export async function checkLaunch(
  program: Program,
  call: Call,
  { policies, caller, given, returnsAtOnce }: PolicyCall,
  secretSources: SecretSources,
  approvals: Approvals = new ApprovalFiles(),
): Promise<Omit<PolicyStart, 'sources'> & { result?: CallResult }> {
  const secrets = secretValues(secretSources);
  const cwd = resolve(ownFolder(), program.cwd ?? '.');
  const isLogged = policies.some(({ history }) => history);
  const line = (decision: Line['decision']): Line => ({
    line: withoutSecrets(lineOf(program), secrets),
    caller,
    by: 'agent',
    decision,
  });
  const refusal = (decision: Line['decision'] | undefined, why: string): ShuckError => {
    const problems: string[] = [];
    if (isLogged && decision)
      logCommand({ ...line(decision), cwd, terminal: program.name }, (text) => problems.push(text));
    return new ShuckError(
      'NOT_ALLOWED',
      withoutSecrets([`${why}. Nothing was run.`, ...problems].join(' '), secrets),
    );
  };
  const ruling =
    policies.some(hasRules) &&
    strictestOf((await loadJudge()).judgeLaunch([program.command, ...program.args], policies));
  if (!ruling || ruling.decision === 'allow')
    return { secrets, launch: isLogged ? line('allowed') : undefined };
  if (ruling.decision === 'deny')
    throw refusal('denied', `The owner's policy denies this command: ${reasonOf(ruling)}`);
  const text = withoutSecrets(variablesOf(program) + lineOf(program), secrets);
  if (text.length > MAX_APPROVED_LENGTH)
    throw refusal(
      'denied',
      `This command needs the owner's approval, since ${reasonOf(ruling)}. It is over 64 KiB, which is too long to show`,
    );
  const reason = withoutSecrets(reasonOf(ruling), secrets);
  const { identity, lines } = await inputOf(call);
  const request = withId(
    {
      text,
      reason,
      caller,
      cwd,
      ...(lines > 0 && { inputLines: String(lines) }),
      ...(isLogged && { logged: line('declined').line }),
    },
    [program.command, program.args, program.env, cwd, identity],
  );
  const answer = await whileReporting(call, "Waiting for the owner's approval", () =>
    withinTimeout(call, (signal) => answerTo(request, approvals, { given, returnsAtOnce, signal })),
  );
  // shuck --approve has written its own refusal to the history.
  if (answer === 'declined') throw refusal(given && 'declined', `The owner has declined ${quote(text)}`);
  return answer === 'approved'
    ? { secrets, launch: isLogged ? line('approved') : undefined }
    : { result: withApproval(resultWith({}), answer) };
}

/** For a launch that the policy has let through, and of which no terminal has come. */
export function logFailedLaunch({ cwd = '.', name }: Program, launch: Line, error: unknown): void {
  const status = hasCode(error, 'NOT_FOUND') ? 127 : undefined;
  logCommand({ ...launch, cwd: resolve(ownFolder(), cwd), terminal: name }, () => {})(
    status,
    0,
    'not_started',
  );
}

async function withinTimeout<T>(call: Call, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const ended = new AbortController();
  const end = (): void => ended.abort();
  const timer = setTimeout(end, call.timeoutMs);
  call.signal?.addEventListener('abort', end);
  try {
    const done = await work(ended.signal);
    call.signal?.throwIfAborted();
    return done;
  } finally {
    clearTimeout(timer);
    call.signal?.removeEventListener('abort', end);
  }
}
