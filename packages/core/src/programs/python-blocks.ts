/**
 * In a file, a block ends where the indent does. Python's REPL ends it at an empty line, and only there.
 * This bridges the two, so that code works as it stands in a file.
 */

const TOKEN = /#.*|"""|'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\\.|[([{}\])]/g;
const GOES_ON = /^(?:\s|#|(?:else|elif|except|finally)\b)/;

/** Whether the source ends inside a string or brackets, where any line is only more of the same. */
function isOpen(source: string): boolean {
  const tokens = new RegExp(TOKEN);
  let depth = 0;
  for (let match = tokens.exec(source); match; match = tokens.exec(source)) {
    const [token] = match;
    if (token === '"""' || token === "'''") {
      const end = source.indexOf(token, tokens.lastIndex);
      if (end < 0) return true;
      tokens.lastIndex = end + token.length;
    } else if ('([{'.includes(token)) depth++;
    else if (')]}'.includes(token)) depth--;
  }
  return depth > 0 || source.endsWith('\\');
}

/**
 * What to do with the `next` line at a continuation prompt. `statement` is what was typed of it so far, and
 * `nextCode` is the next line that is not blank.
 */
export function inPythonBlock(
  statement: string,
  next: string,
  nextCode: string | undefined,
): 'type' | 'skip' | 'end-block' {
  if (isOpen(statement)) return 'type';
  const last = statement.trimEnd().slice(statement.trimEnd().lastIndexOf('\n') + 1);
  const awaitsMore = /^\s*@|:\s*(?:#.*)?$/.test(last);
  if (!next.trim()) return nextCode !== undefined && (GOES_ON.test(nextCode) || awaitsMore) ? 'skip' : 'type';
  return GOES_ON.test(next) || awaitsMore || statement.endsWith('\n') ? 'type' : 'end-block';
}
