/**
 * An approval in the client's own dialog. The client repeats the whole call with the answer, and the server keeps
 * nothing meanwhile. So the state that goes along says what is left to type. The terminal keeps the output so far.
 */
import { hash } from 'node:crypto';
import {
  createRequestStateCodec,
  type RequestStateCodec,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { ShuckError } from '@shuck/core';
import { type CallResult, type Dialog, lastLines, type Unanswered } from '@shuck/core/internal';
import type { ClientTraits } from './client-traits.js';
import type { Replies } from './dialogs.js';
import type { ToolCall } from './schema.js';

/** A client gives up after eight or so, and would lose the result. */
const MAX_ROUNDS = 6;
/** A dialog may stand open over night. */
const STATE_SECS = 24 * 60 * 60;

interface Round
  extends Pick<
    CallResult,
    'unusedParts' | 'preamble' | 'note' | 'sessionId' | 'unsentLines' | 'unsentKeys' | 'unsentKeyLines'
  > {
  id: string;
  number: number;
  isRepeated?: boolean;
}

export interface Resumed {
  call: ToolCall;
  dialog: Dialog;
  earlier?: Round;
}

/** Signs the state of one call's dialogs, so that it can be neither changed nor brought with another call. */
export class States {
  constructor(
    private readonly key: Uint8Array,
    private readonly fields: Record<string, unknown>,
    private readonly context: ServerContext,
  ) {}

  close(round: Round): Promise<string> {
    return this.codec.mint(round, this.context);
  }

  open(state: unknown): Promise<Round> {
    return this.codec.verify(String(state), this.context).catch(() => {
      throw new ShuckError(
        'INVALID_OPTION',
        'The requestState is not one that this server gave for this call, or is over a day old. Nothing more was run',
      );
    });
  }

  private get codec(): RequestStateCodec<Round> {
    const inOrder = (_name: string, value: unknown): unknown =>
      value?.constructor === Object
        ? Object.entries(value).sort(([one], [other]) => (one < other ? -1 : 1))
        : value;
    const bind = (): string => hash('sha256', JSON.stringify(this.fields, inOrder));
    return createRequestStateCodec({ key: this.key, ttlSeconds: STATE_SECS, bind });
  }
}

function restOf(
  call: ToolCall,
  { sessionId, unsentLines = 0, unsentKeys = 0, unsentKeyLines, unusedParts = [] }: Round,
): ToolCall {
  if (!sessionId) return call;
  const { name, shell, cwd, env, input, keys = [], ...same } = call.options;
  const unused = (replies = {}): Record<string, string> =>
    Object.fromEntries(Object.entries<string>(replies).filter(([part]) => unusedParts.includes(part)));
  // A key that sends nothing is not counted.
  const unsent = unsentKeys > 0 ? keys.filter((key) => !/^(?:text:)?$/i.test(key)).slice(-unsentKeys) : [];
  const options = {
    ...same,
    answers: unused(same.answers),
    secrets: unused(same.secrets),
    sessionId,
    keepOpen: same.keepOpen ?? Boolean(name || same.sessionId),
    input: lastLines(String(input ?? ''), unsentLines),
    keys: unsent.map((key, at) =>
      at === 0 && unsentKeyLines ? `text:${lastLines(key, unsentKeyLines)}` : key,
    ),
  };
  return { ...call, command: '', args: [], options };
}

/** The call as it has to be made now. A dialog that was dismissed is no answer, so the call goes on as for a client that has none. */
export async function resume(
  call: ToolCall,
  { responses, state }: Replies,
  traits: ClientTraits,
  states: States,
): Promise<Resumed> {
  const hasDialog = traits.elicits.form;
  const response = responses?.approval;
  if (response === undefined) return { call, dialog: { hasDialog, returnsAtOnce: hasDialog } };
  const earlier = await states.open(state);
  const { action, content } = Object(response);
  const answer = action === 'accept' && Object(content).approve === true ? 'approved' : 'declined';
  const isDismissed = action === 'cancel' || (action === 'decline' && traits.declinesUnasked);
  const given = isDismissed ? undefined : ({ id: earlier.id, answer } as const);
  return {
    call: restOf(call, earlier),
    dialog: {
      hasDialog: given !== undefined && earlier.number < MAX_ROUNDS,
      returnsAtOnce: given !== undefined || !earlier.isRepeated,
      given,
    },
    earlier,
  };
}

export function joined(served: CallResult, earlier: Round | undefined): CallResult {
  if (!earlier) return served;
  const preamble = earlier.preamble ?? served.preamble;
  const note = [...new Set([earlier.note, served.note].flatMap((text) => text?.split('\n') ?? []))].join(
    '\n',
  );
  return { ...served, ...(preamble && { preamble }), ...(note && { note }) };
}

export function roundAfter(served: CallResult, approval: Unanswered, { earlier }: Resumed): Round {
  const { preamble, note, sessionId, unsentLines, unsentKeys, unsentKeyLines, unusedParts } = served;
  return {
    id: approval.id,
    number: (earlier?.number ?? 0) + 1,
    isRepeated: approval.isRepeated,
    preamble,
    note,
    sessionId,
    unsentLines,
    unsentKeys,
    unsentKeyLines,
    unusedParts,
  };
}
