/** nc and a plain `socat -` leave their terminal in line mode. A device has an echo of its own, and takes single keys. */
import { isCountdown, isDevicePrompt } from './devices.js';
import { profileOf } from './profile.js';
import { SHELL_PROMPTS } from './shell-prompts.js';

/** A terminal over there has returned the cursor at a line's end, and this one has done so again. */
const FAR_LINE_END = '\r\r\n';

/** Only for a console that is the launch itself, since a shell below it would be left with no echo. */
export function needsRawMode(launch = '', beforeCursor: string, opening: string): boolean {
  if (!profileOf(launch.split(' ', 1)[0]).isConsole) return false;
  const isShells = SHELL_PROMPTS.some((form) => form.test(beforeCursor.trim().slice(-200)));
  return isShells
    ? opening.includes(FAR_LINE_END)
    : isDevicePrompt(beforeCursor) || isCountdown(beforeCursor.trim());
}
