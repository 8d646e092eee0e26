/**
 * A runner checks a call, settles its launch under the operator's limits, and hands it to a host.
 * The library, the command and the tool use the same runner. The last two word its results with advice.ts.
 */
import { resolve } from 'node:path';
import { type AccessScope, scopeOf } from '../access/access-scope.js';
import { allowlistWarnings, checkEnv, checkProgram, identity } from '../access/allowlist.js';
import { checkSecretSources, resolveSecrets } from '../access/named-secrets.js';
import { type Clock, systemClock } from '../clock.js';
import { type Call, type CallResult, publicPartOf, resultWith, typesSomething } from '../engine/call/call.js';
import type { PolicyCall } from '../engine/gate/terminal-policy.js';
import type { DebugHooks } from '../engine/trace/debugging.js';
import { ShuckError, ShuttingDown } from '../errors.js';
import type { Host, LazyHost, RoutingHost } from '../hosting/host/host.js';
import type { LinkInDialog, Start } from '../hosting/host/requests.js';
import { Semaphore } from '../hosting/host/semaphore.js';
import { lazyHost } from '../hosting/sessions/lazy-host.js';
import type { Sandbox } from '../launch/launch.js';
import { lazy } from '../lazy.js';
import type { Located } from '../locate.js';
import { joinNotices, notice, withNotice } from '../notices.js';
import { checkLimits, LIMITS } from '../options/settings.js';
import { ownFolder } from '../paths.js';
import { hasRules } from '../policy/policy-file.js';
import { profileOf } from '../programs/profile.js';
import { refusal } from '../refusals.js';
import { OutputFiles } from '../storage/output-file.js';
import type { Limits, OpenTerminal, RunOptions, RunResult } from '../types.js';
import { type Listing, listOn } from './listing.js';
import { namesRelay } from './names-relay.js';
import { type Operation, parseRequest } from './parse-request.js';
import { PendingUnreported } from './pending-unreported.js';
import { policiesFor, policySources } from './policy-sources.js';
import { waitOnSeveral } from './several.js';
import { typosIn } from './typos.js';

export interface Setup {
  /** Puts a host that also reaches terminals elsewhere before the local one. */
  route?(local: LazyHost): RoutingHost;
  /** It has to be given for limits that turn the sandbox on. A command without them need not load it. */
  openSandbox?(limits: Limits): Sandbox;
  debugHooks?: DebugHooks;
  clock?: Clock;
  /** For a caller that is more than this runner, as all of a user's commands are. */
  caller?: string;
  /** What the history calls it. Giving this binds it by the policy in SHUCK_HOME. */
  kind?: 'command' | 'stdio' | 'http' | 'server' | 'library';
}

/** How the owner is asked, for a caller with a dialog of its own. */
export type Dialog = Pick<PolicyCall, 'given' | 'hasDialog' | 'returnsAtOnce'>;

/** One who has signed in to a server, and so is a caller of their own. */
export interface SignedInClient {
  id: string;
  name: string;
}

/** What only the tool, or a replay, knows of a call. */
export interface CallOrigin {
  step?: Pick<Call, 'isStep' | 'holdsOutput'>;
  linkInDialog?: LinkInDialog;
  dialog?: Dialog;
  client?: SignedInClient;
}

/** A runner as shuck's own packages use it. library.ts says what the first five are. */
export interface InternalRunner {
  run(command: string, args?: readonly string[], options?: RunOptions): Promise<RunResult>;
  list(): Promise<OpenTerminal[]>;
  close(graceMs?: number): Promise<void>;
  readonly limits: Readonly<Limits>;
  readonly warnings: readonly string[];
  /** As `run`, and with what only the command and the tool need. */
  serve(
    command: string,
    args: readonly string[],
    options: RunOptions,
    origin?: CallOrigin,
  ): Promise<CallResult>;
  /** Gives the path of an output file that holds this text, unless none can be written. */
  keep(text: string): Promise<string | undefined>;
  /** Throws for a name that no secret has. */
  resolveSecrets(wanted: Readonly<Record<string, string>>): unknown;
  host(): Promise<Host>;
  scope(): AccessScope;
  readonly sandbox: Sandbox | undefined;
}

const NOT_FOUND_STATUS = 127;

const loadLaunch = lazy(() => import('../launch/launch.js'));
const loadLaunchCheck = lazy(() => import('./launch-check.js'));

/** The library rejects, as it does for any call that did not come to its end. */
const cutShort = (cause: RunResult): ShuckError =>
  new ShuckError(
    'LIMIT_REACHED',
    'shuck is shutting down, and has ended this call. A part of it may have run',
    { cause },
  );

export function createInternalRunner(given: Limits, setup: Setup = {}): InternalRunner {
  checkLimits(given);
  const { clock = systemClock } = setup;
  const { secrets, ...limits } = structuredClone(given);
  const secretSources = { ...limits, secrets };
  if (limits.secretsDir || limits.secretsFor) checkSecretSources(secretSources);
  const { maxRunning = LIMITS.maxRunning.default, maxQueued = LIMITS.maxQueued.default } = limits;
  const { maxTimeoutMs = Infinity, idleTimeoutMs, maxSessions } = limits;
  const recordDir = limits.recordDir && resolve(ownFolder(), limits.recordDir);
  const sandbox = limits.sandbox ? setup.openSandbox?.(limits) : undefined;
  if (limits.sandbox && !sandbox) throw new Error('This runner was given no sandbox');
  const scope = (): AccessScope => scopeOf(limits, sandbox?.id);
  const checkAllowed =
    limits.allowCommands && ((command: string, located: Located) => checkProgram(command, located, limits));
  const slots = new Semaphore(
    maxRunning,
    maxQueued,
    `The limit of ${maxRunning} running programs is reached`,
    clock,
  );
  const local = lazyHost(() => ({
    hidesIds: limits.hideSessionIds,
    debugHooks: setup.debugHooks,
    approvals: routing?.approvals,
    clock,
  }));
  const sources = policySources(setup.kind !== undefined, limits.policy);
  const routing: RoutingHost | undefined = setup.route?.(local);
  const host = async (): Promise<Host> => routing ?? local.loaded ?? local.get();
  const files = new OutputFiles(sandbox?.id);
  const calls = new Map<AbortController, Promise<unknown>>();
  const ownCaller = setup.caller ?? Math.random().toString(36);
  const unreported = new PendingUnreported(setup.caller !== undefined, async (caller, except) =>
    (await host()).unreported({
      caller,
      except,
      scope: scope(),
      namedOnly: limits.hideSessionIds,
    }),
  );
  const closing = new AbortController();
  // The login shell runs the user's start-up files, which an allowlist or the sandbox would not let run unconfined.
  const usersEnvironment =
    setup.kind === 'stdio' && !limits.allowCommands && !sandbox
      ? import('../launch/desktop-environment.js').then((it) => it.askForUsersEnvironment(closing.signal))
      : undefined;

  const listing = async (): Promise<Listing> =>
    listOn(await host(), { scope: scope(), namedOnly: limits.hideSessionIds });

  /** It has no note in which to say what it lacks. */
  async function list(): Promise<OpenTerminal[]> {
    const { terminals, lacks } = await listing();
    if (lacks) throw new ShuckError('LIMIT_REACHED', lacks);
    return terminals;
  }

  async function start(
    { program }: Operation & { type: 'start' },
    call: Call,
    owner: PolicyCall,
  ): Promise<CallResult> {
    const { result, ...launched } = owner.policies.length
      ? await (await loadLaunchCheck()).checkLaunch(program, call, owner, secretSources, routing?.approvals)
      : {};
    if (result) return result;
    const mayBeAsked =
      owner.policies.some(hasRules) && typesSomething(call) && !profileOf(program.command).isPlainFilter;
    const isCommand = setup.kind === 'command';
    const mayOutliveCaller =
      isCommand && !setup.debugHooks?.onStep && (mayBeAsked || namesRelay(program, call));
    return slots.use(call, async () => {
      const { added: inherited, isPending } = (await (await usersEnvironment)?.()) ?? {};
      const surroundings = {
        sandbox,
        inherited,
        checkAllowed,
        remoteHooks: limits.remoteHooks,
        signal: call.signal,
      };
      const { located, ...plan } = await (await loadLaunch())
        .planLaunch(program, surroundings)
        .catch(async (error) => {
          if (launched.launch) (await loadLaunchCheck()).logFailedLaunch(program, launched.launch, error);
          throw error;
        });
      const start: Start = {
        ...{ ...program, ...plan, recordDir, idleTimeoutMs, maxSessions },
        origin: {
          program: program.keepOpen || checkAllowed ? identity(located) : undefined,
          envNames: Object.keys(program.env ?? {}),
          sandbox: sandbox?.id,
        },
        owner: { sources, ...launched },
        mayOutliveCaller,
        endsWithCall: isCommand && !mayOutliveCaller,
      };
      const ran = await (await host()).run({
        type: 'start',
        start,
        call,
        scope: program.name ? scope() : {},
      });
      return isPending && ran.exitCode === NOT_FOUND_STATUS ? withNotice(ran, notice('pathPending')) : ran;
    });
  }

  async function dispatch(
    operation: Operation,
    call: Call & { owner: PolicyCall },
    linkInDialog?: LinkInDialog,
  ): Promise<CallResult> {
    if (call.copy && (limits.allowCommands || sandbox))
      throw refusal('copyUnderLimits', { name: call.copy.type });
    if (operation.type === 'start') return start(operation, call, call.owner);
    if (operation.type === 'several') return waitOnSeveral(await host(), operation, call, scope());
    if (operation.type !== 'list')
      return (await host()).run({
        ...operation,
        ...(linkInDialog && { linkInDialog }),
        call,
        scope: scope(),
      });
    const { terminals, table, lacks, gone } = await listing();
    return withNotice(resultWith({ stdout: table, exitCode: 0, terminals }), joinNotices([lacks, gone]));
  }

  async function withPictureFile(result: CallResult, image: string): Promise<CallResult> {
    const saved = await files.savePicture(Buffer.from(image, 'base64'));
    return 'path' in saved
      ? { ...result, imageFile: saved.path }
      : withNotice(result, notice('notSaved', 'picture', saved.cause));
  }

  async function keep(text: string): Promise<string | undefined> {
    const saved = await files.save([Buffer.from(text)]);
    return 'path' in saved ? saved.path : undefined;
  }

  async function serve(
    command: string,
    args: readonly string[],
    options: RunOptions,
    { dialog, client, linkInDialog, step }: CallOrigin = {},
  ): Promise<CallResult> {
    const startedAt = performance.now();
    const { operation, call: asked } = parseRequest(command, args, options);
    checkEnv(Object.keys(options.env ?? {}), limits);
    asked.secretAnswers = options.secrets && resolveSecrets(options.secrets, secretSources);
    const policies = policiesFor(operation.type === 'start', asked, sources);
    const { signal, timeoutMs: askedMs } = asked;
    signal?.throwIfAborted();
    if (closing.signal.aborted) throw new ShuttingDown();
    const caller = client?.id ?? ownCaller;
    const controller = new AbortController();
    const abort = (): void => controller.abort(signal?.reason);
    const timeoutMs = Math.min(askedMs, maxTimeoutMs);
    signal?.addEventListener('abort', abort);
    try {
      const owner = {
        caller: client ? `oauth:${client.name}` : (setup.kind ?? 'library'),
        policies,
        ...dialog,
      };
      const call = Object.assign(asked, step, {
        caller,
        owner,
        remoteHooks: limits.remoteHooks,
        timeoutMs,
        signal: controller.signal,
      });
      const running = dispatch(operation, call, linkInDialog);
      calls.set(controller, running);
      const result = await running;
      const wasCapped = result.timedOut && askedMs > maxTimeoutMs;
      const pictured = result.image ? await withPictureFile(result, result.image) : result;
      const finished = withNotice(
        pictured,
        joinNotices([...typosIn(options), await unreported.beside(result, caller)]),
      );
      finished.durationMs = Math.round(performance.now() - startedAt);
      return wasCapped ? { ...finished, timeoutCapMs: maxTimeoutMs } : finished;
    } finally {
      calls.delete(controller);
      signal?.removeEventListener('abort', abort);
    }
  }

  async function run(
    command: string,
    args: readonly string[] = [],
    options: RunOptions = {},
  ): Promise<RunResult> {
    const result = await serve(command, args, options);
    if (result.wasCut) throw cutShort(publicPartOf(result));
    return publicPartOf(
      withNotice(result, result.approval && notice('needsApproval', result.approval.reason)),
    );
  }

  async function close(graceMs = 0): Promise<void> {
    closing.abort();
    const abortAll = (): void => {
      for (const controller of calls.keys()) controller.abort(new ShuttingDown());
    };
    const cancelAbort = clock.after(graceMs, abortAll);
    await Promise.allSettled([...calls.values(), routing?.drain?.(graceMs)]);
    cancelAbort();
    await local.loaded?.shutDown();
    await routing?.disconnect();
    await (await usersEnvironment)?.();
    files.removeAll();
  }

  return {
    run,
    list,
    close,
    limits,
    warnings: allowlistWarnings(limits),
    serve,
    keep,
    resolveSecrets: (wanted) => resolveSecrets(wanted, secretSources),
    host,
    scope,
    sandbox,
  };
}
