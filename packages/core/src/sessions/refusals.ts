import { quote, ShuckError } from '../errors.js';

export const noSession = (id: string, why: string): ShuckError =>
  new ShuckError(
    'NO_SESSION',
    `No open terminal has the sessionId ${quote(id)}: ${why}. To start again, send the command with a name, or with keepOpen true`,
  );

export const neverThere = (id: string): ShuckError => noSession(id, 'there never was one here');

export const wasClosed = (id: string): ShuckError =>
  new ShuckError(
    'NO_SESSION',
    `The terminal ${quote(id)} was closed, and another has its name now. Nothing was typed`,
  );

export const nameInUse = (name: string, command: string): ShuckError =>
  new ShuckError(
    'INVALID_OPTION',
    `The name ${quote(name)} is in use: that terminal runs ${quote(command)}. Go on with it as the sessionId, close it, or choose another name`,
  );

export const shuttingDown = (): ShuckError =>
  new ShuckError(
    'LIMIT_REACHED',
    'shuck is shutting down, and has ended or refused this call. Try again later',
  );

export const noSuchFile = (path: string): ShuckError =>
  new ShuckError(
    'NOT_FOUND',
    `${quote(path)} is not the outputFile of an earlier result, or it has expired. No other file can be read this way`,
  );

export const hasCode = (error: unknown, code: ShuckError['code']): boolean =>
  error instanceof ShuckError && error.code === code;
