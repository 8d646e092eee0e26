/** fish has no parser but its own, so its line is turned into one for bash that runs the same commands. */

const QUOTED = String.raw`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\\.|(?<![^\s;])#[^\n]*`;
const KEYWORDS = String.raw`(?<=(?:^|[;&|(\n])[ \t]*)(?:(?:and|or|not|else if|else|if|while|begin|end|for|switch|case|function)(?![^\s;&|)<>])[ \t]*)+`;
const TOKEN = new RegExp(String.raw`${QUOTED}|(?=[a-z])(${KEYWORDS})|(?<!\$)\(`, 'gs');

/** `isOpen`: a block lacks its `end`. */
export function fishAsBash(text: string): { text: string; isOpen: boolean } {
  let depth = 0;
  const asBash = text.replace(TOKEN, (token, keywords?: string) => {
    if (!keywords) return token === '(' ? '$(' : token;
    const opened = keywords.replace('else if', '').match(/\b(?:if|while|begin|for|switch|function)\b/g);
    depth += (opened?.length ?? 0) - (keywords.match(/\bend\b/g)?.length ?? 0);
    // What follows these is words, and no command. An assignment runs nothing, and stands where a command has to.
    return /(?:for|switch|case|function)\s*$/.test(keywords) ? ': ' : 'x= ';
  });
  return { text: asBash, isOpen: depth > 0 };
}
