/** The call that each step of a script stands for. */

import { messageOf } from '../../refusals.js';
import { surePartOf } from '../../script/match.js';
import { badLine, type Written } from '../../script/parse.js';
import type { Action, Verb } from '../../script/steps.js';
import { HIDDEN } from '../../text.js';
import type { RunOptions } from '../../types.js';
import { parseRequest } from '../parse-request.js';

const OPTIONS: Record<Verb, (first: string, second: string, all: string[]) => RunOptions> = {
  run: () => ({ keepOpen: true }),
  format: () => ({}),
  omitted: () => ({}),
  cwd: (cwd) => ({ cwd }),
  env: (pair) => {
    const [, name = pair, value = process.env[pair] ?? ''] = /^(.*?)=(.*)$/s.exec(pair) ?? [];
    return { env: { [name]: value } };
  },
  size: (rows, cols) => ({ rows: Number(rows), cols: Number(cols) }),
  prompt: (prompt) => ({ prompt }),
  line: (text) => ({ input: `${text}\n` }),
  reply: (_question, text) => ({ input: `${text}\n` }),
  answer: (question, text) => ({ answers: { [surePartOf(question)]: text } }),
  secret: (question, name) => ({ secrets: { [surePartOf(question)]: name } }),
  key: (_first, _second, keys) => ({ keys }),
  data: (input) => ({ input }),
  eof: () => ({ keepOpen: false }),
  put: (put, to) => ({ put, to }),
  get: (get, to) => ({ get, to }),
};

export function optionsOf(step: Written): RunOptions {
  const add = (sum: RunOptions, { verb, words }: Action): RunOptions => {
    const options = OPTIONS[verb](words[0] ?? '', words[1] ?? '', words);
    return { ...sum, ...options, ...(options.env && { env: { ...sum.env, ...options.env } }) };
  };
  return [step, ...step.settings].reduce(add, {});
}

function whyUnfit({ verb, words }: Action): string | undefined {
  const typed = ['reply', 'answer', 'secret'].includes(verb) ? words.slice(1) : words;
  if (verb === 'omitted')
    return `stands for ${words[0]}, which the script lacks. Write those steps in its place`;
  if (verb === 'env' && !words[0]?.includes('=') && process.env[words[0] ?? ''] === undefined)
    return `takes ${words[0]} from the environment, where it is not set`;
  if (verb === 'secret' && !words[1]) return "needs a secret's name after its question";
  return typed.some((word) => word.includes(HIDDEN))
    ? `has ${HIDDEN} where a secret was. Give that as a secret step, or in the environment`
    : undefined;
}

/** Throws for a step that could not be made. */
export function checkStep(step: Written, checkSecrets: (wanted: Record<string, string>) => unknown): void {
  for (const action of [step, ...step.settings]) {
    const why = whyUnfit(action);
    if (why) throw badLine(action.number, why);
  }
  const [command = '', ...args] = step.verb === 'run' ? step.words : [];
  const options = optionsOf(step);
  try {
    parseRequest(command, args, { ...options, ...(step.verb !== 'run' && { sessionId: 'any' }) });
    if (options.secrets) checkSecrets(options.secrets);
  } catch (error) {
    throw badLine(step.number, `cannot be used: ${messageOf(error)}`);
  }
}
