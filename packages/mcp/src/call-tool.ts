import {
  type CallToolResult,
  type InputRequiredResult,
  inputRequired,
  type ServerContext,
} from '@modelcontextprotocol/server';
import {
  type CallResult,
  notice,
  SHELL_LANGUAGE,
  type SignedInClient,
  withNotice,
} from '@shuck/core/internal';
import { joined, type Resumed, resume, roundAfter, States } from './approval.js';
import { approvalForm } from './approval-form.js';
import type { ClientTraits } from './client-traits.js';
import type { Replies } from './dialogs.js';
import { failureOf, outcomeOf, programOf } from './log.js';
import { toolError, toolResult, withCopyIfCut } from './result.js';
import { readCall, type ToolCall } from './schema.js';
import type { Service } from './service.js';

type Fields = Record<string, unknown>;

/** What a transport knows of a connection. */
export interface Connection {
  /** Gives the link at which a person finds the terminal that this key opens. */
  linkTo(key: string): Promise<string>;
  /** The page's address, if the owner can sign in there. */
  ownersPage?: string;
  /** Absent for a caller that has the owner's own token, or needs none. */
  client?: SignedInClient;
  /** What an older client called itself, in a request that another server object took. */
  clientName?: string;
}

export interface ToolContext extends Connection {
  service: Service;
  traits: ClientTraits;
  context: ServerContext;
  onProgress?(line: string): void;
}

const MAX_PROGRESS_LINE = 300;
/** Enough of an id to follow a terminal through the log, and too little to go on with it. */
const LOGGED_ID = 6;
const UNNAMED_ID = /^[a-z2-9]{16}$/;

/** One for all rounds of a request, since its progress may only rise. */
export function progressReporter({ mcpReq }: ServerContext): ((line: string) => void) | undefined {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let progress = 0;
  return (line) => {
    const params = { progressToken, progress: ++progress, message: line.slice(-MAX_PROGRESS_LINE) };
    // A client that has gone is noticed by its transport, which aborts the call.
    mcpReq.notify({ method: 'notifications/progress', params }).catch(() => {});
  };
}

function terminalIn(served: CallResult, { options }: ToolCall): Fields {
  const id = served.sessionId ?? options.sessionId ?? options.name;
  return {
    terminal: id && UNNAMED_ID.test(id) ? id.slice(0, LOGGED_ID) : id,
    recording: served.recordingFile,
  };
}

/** The terminal on a page that asks for the token first. Nothing where there is no sign-in. */
const keylessLink = ({ ownersPage }: Connection, { sessionId = '' }: CallResult): string | undefined =>
  ownersPage && `${ownersPage}#terminal=${encodeURIComponent(sessionId)}`;

function linkDialog(url: string, message: string, traits: ClientTraits): InputRequiredResult {
  const request = inputRequired.elicitUrl({ url, message });
  if (traits.isOlder || traits.needsElicitationId)
    Object.assign(Object(request.params), { elicitationId: crypto.randomUUID() });
  return inputRequired({ inputRequests: { link: request } });
}

async function resultOf(
  tool: ToolContext,
  asked: ToolCall,
  served: CallResult,
  showsLinks: boolean,
): Promise<CallToolResult | InputRequiredResult> {
  const { service, linkTo, ownersPage, client, traits } = tool;
  // With a key, a client that has only signed in could type as a person, whom no rule binds.
  const userUrl = served.linkKey && (client ? keylessLink(tool, served) : await linkTo(served.linkKey));
  // The specification forbids an elicited URL that opens anything by itself. Without a sign-in, a key works only for the server's own user.
  if (userUrl && served.isNewRequest && showsLinks)
    return linkDialog(keylessLink(tool, served) ?? userUrl, asked.options.askUser ?? '', traits);
  const fitted = traits.cuts ? await withCopyIfCut(served, asked, traits.cuts, service.runner) : served;
  return toolResult(fitted, asked, traits, { userUrl, ownersPage });
}

async function serve(
  tool: ToolContext,
  fields: Fields,
  replies: Replies,
  logCall: (outcome: Fields) => void,
): Promise<CallToolResult | InputRequiredResult> {
  const { service, client, traits, context } = tool;
  const asked = readCall(fields, traits.cuts?.cap);
  const states = new States(service.stateKey, fields, context);
  // An answer in a dialog would come under the client's own token, which may not approve.
  const resumed: Resumed = client
    ? { call: asked, dialog: {} }
    : await resume(asked, replies, traits, states);
  const { call } = resumed;
  // A client that has shown the link repeats the call, which then only waits: not at all, if its user said no.
  const shown = replies.responses?.link === undefined ? undefined : Object(replies.responses.link).action;
  const options = {
    ...call.options,
    ...(shown && shown !== 'accept' && { timeoutMs: 1 }),
    signal: context.mcpReq.signal,
    onProgress: tool.onProgress,
  };
  const linkInDialog = shown ? 'shown' : (traits.elicits.url && 'next') || undefined;
  const served = joined(
    await service.runner.serve(call.command, call.args, options, {
      dialog: resumed.dialog,
      client,
      linkInDialog,
    }),
    resumed.earlier,
  );
  logCall({ ...outcomeOf(served), ...terminalIn(served, call) });
  if (served.approval && resumed.dialog.hasDialog) {
    const approval = approvalForm(served.approval, traits.dialogRows);
    const told = approval ? served : withNotice(served, notice('dialogTooSmall'));
    const requestState = await states.close(roundAfter(told, served.approval, resumed));
    if (approval) return inputRequired({ inputRequests: { approval }, requestState });
    return serve(
      tool,
      fields,
      { responses: { approval: { action: 'cancel' } }, state: requestState },
      logCall,
    );
  }
  return resultOf(tool, asked, served, linkInDialog === 'next');
}

/** One round of a call: its result, or the dialog that has to come first. */
export async function callTool(
  tool: ToolContext,
  fields: Fields,
  replies: Replies,
): Promise<CallToolResult | InputRequiredResult> {
  const { service, client, context } = tool;
  const startedAt = performance.now();
  const logCall = (outcome: Fields): void => {
    const duration_ms = Math.round(performance.now() - startedAt);
    // The caller need not wait for the log.
    setImmediate(service.log, 'call', {
      ...(client && { client: client.name }),
      program: programOf(fields.shell ? SHELL_LANGUAGE : fields.command),
      ...(service.logArgs && { args: fields.args }),
      ...outcome,
      duration_ms,
    });
  };
  return serve(tool, fields, replies, logCall).catch((error) => {
    logCall(failureOf(error, context.mcpReq.signal.aborted));
    return toolError(error);
  });
}
