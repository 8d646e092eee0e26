/** The owner's say in a launch. */

import { type SecretSources, secretValues } from '../access/named-secrets.js';
import { type Call, type CallResult, resultWith, withApproval } from '../engine/call/call.js';
import type { PolicyCall, PolicyStart } from '../engine/gate/terminal-policy.js';
import type { Line } from '../engine/records/history-writer.js';
import { HIDDEN } from '../engine/secrets/gaps.js';
import { withoutSecrets } from '../engine/secrets/redactor.js';
import { quote, ShuckError } from '../errors.js';
import type { Start } from '../hosting/host/requests.js';
import { workingFolder } from '../locate.js';
import { ApprovalFiles, type Approvals, answerTo, MAX_APPROVED_LENGTH, withId } from '../policy/approvals.js';
import { hasRules } from '../policy/policy-file.js';
import { loadJudge, reasonOf } from '../policy/rulings.js';
import { logCommand } from '../storage/history.js';
import { shellWords } from '../text.js';
import { whileReporting } from './progress.js';

const SECRET_NAME = /pass|secret|token|key|credential/i;

const URL_PASSWORD = /(?<=:\/\/[^\s:/@]{0,256}:)[^\s@]+(?=@)/g;

type Program = Pick<Start, 'command' | 'args' | 'cwd' | 'env' | 'name'>;

const lineOf = ({ command, args }: Program): string => shellWords([command, ...args]);

/** A variable can change what a command does, so the person sees those too. */
const variablesOf = ({ env = {} }: Program): string =>
  Object.entries(env)
    .map(
      ([name, value]) =>
        `${shellWords([name])}=${SECRET_NAME.test(name) ? HIDDEN : shellWords([value.replace(URL_PASSWORD, HIDDEN)])} `,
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
  const cwd = workingFolder(program.cwd);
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
  const [ruling] = policies.some(hasRules)
    ? (await loadJudge()).judgeLaunch([program.command, ...program.args], policies)
    : [];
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
  const request = withId(
    { text, reason, caller, cwd, logged: isLogged ? line('declined').line : undefined },
    [program.command, program.args, program.env, cwd],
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
