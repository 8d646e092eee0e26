/** All of a process's terminals share one event loop, where an error that nobody catches would end every one of them. */
import type { Clock } from '../../clock.js';
import type { OpenDevice } from '../../os/device.js';

/** A terminal's code runs unasked in two ways, by its device's events and by its timers. Both report to `onFault`. */
export function contained(
  open: OpenDevice,
  clock: Clock,
  onFault: (error: unknown) => void,
): { open: OpenDevice; clock: Clock } {
  const guarded =
    <Values extends unknown[]>(act: (...values: Values) => void) =>
    (...values: Values): void => {
      try {
        act(...values);
      } catch (error) {
        onFault(error);
      }
    };
  return {
    open: ({ onText, onBadBytes, onExit }) =>
      open({ onText: guarded(onText), onBadBytes: guarded(onBadBytes), onExit: guarded(onExit) }),
    clock: {
      now: clock.now,
      date: clock.date,
      after: (ms, act, options) => clock.after(ms, guarded(act), options),
    },
  };
}
