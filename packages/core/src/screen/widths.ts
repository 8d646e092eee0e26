/** The page uses this too, so that a person's screen lines up as the emulator's does. */

interface Widths {
  readonly version: string;
  wcwidth(code: number): 0 | 1 | 2;
}

interface Xterm {
  unicode: { register(provider: never): void; activeVersion: string };
}

const NEWER_EMOJI = /(?!\p{Regional_Indicator})\p{Emoji_Presentation}/u;

/**
 * Makes an xterm measure characters as the C library's wcwidth does, which is what programs go by. The addon's
 * tables end at Unicode 11, so the emoji that came later are added.
 */
export function useWidths(terminal: Xterm, unicode11: { activate(terminal: never): void }): void {
  const register = (provider: Widths): void => {
    const known = provider.wcwidth.bind(provider);
    provider.wcwidth = (code) =>
      code > 0x1f000 && NEWER_EMOJI.test(String.fromCodePoint(code)) ? 2 : known(code);
    terminal.unicode.register(provider as never);
    terminal.unicode.activeVersion = provider.version;
  };
  unicode11.activate({ unicode: { register } } as never);
}
