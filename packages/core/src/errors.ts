export type ShuckErrorCode =
  | 'INVALID_OPTION'
  | 'NOT_FOUND'
  | 'NOT_EXECUTABLE'
  | 'NOT_ALLOWED'
  | 'NO_SESSION'
  | 'LIMIT_REACHED'
  | 'COPY_FAILED'
  | 'SPAWN_FAILED';

/** A call that could not run. A program that ran and failed is a result instead. */
export class ShuckError extends Error {
  override readonly name = 'ShuckError';

  constructor(
    readonly code: ShuckErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** As the reason of an abort, it makes a call that has begun return with what it has. Any other call is refused with it. */
export class ShuttingDown extends ShuckError {
  constructor() {
    super('LIMIT_REACHED', 'shuck is shutting down, and has refused this call. Try again later');
  }
}

/** The caller's text, fit for a message: escaped, and short. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 200 ? `${text.slice(0, 200)}...` : text);
}

export const hasCode = (error: unknown, code: ShuckErrorCode): boolean =>
  error instanceof ShuckError && error.code === code;

/** Such as ENOSPC. */
export const causeOf = (error: unknown): string =>
  (error as NodeJS.ErrnoException).code ?? (error as Error).message;
