/**
 * Splits SQL into statements as each database's own client does, a line at a time. The splitters on npm take whole texts,
 * and end a statement inside PostgreSQL's escape strings and nested comments.
 */

export type SqlDialect = 'postgres' | 'mysql' | 'sqlite';

export interface Statement {
  /** Without the sign that ended it. */
  text: string;
  /** The same, without its comments. */
  code: string;
  /** And without what stands in quotes. */
  bare: string;
  /** Its first tokens, in lower case. None for a command of the client's own, such as `\dt`. */
  words: string[];
}

interface Syntax {
  /** A comment to the end of the line, the start of a quote or a comment, a client's command, a word, or any other sign. */
  token: RegExp;
  /** A line that the client takes for itself, if no statement is open. */
  ownLine: RegExp;
  /** A command of the client's own that runs the open statement, and one that drops it. */
  runs: RegExp;
  drops: RegExp;
}

const SYNTAX: Record<SqlDialect, Syntax> = {
  postgres: {
    token:
      /--.*|\/\*|\\!.*|\\;|\\[^\\]*(?:\\\\)?|[eE]'|\$(?:[\p{L}_]\w*)?\$|[\p{L}\p{N}_][\p{L}\p{N}_$]*|\S/gu,
    // DuckDB has this language, and SQLite's commands.
    ownLine: /^\s*(?:exit|quit|help)\s*(?:;\s*)?$|^\./i,
    runs: /^\\(?:;|(?:g|gx|gset|gexec|watch|crosstabview)\b)/,
    drops: /^\\r(?:eset)?\b/,
  },
  mysql: {
    token: /(?:--(?=\s|$)|#).*|\/\*M?!\d*|\/\*|\\[!.du].*|\\\w|[\p{L}\p{N}_]+|\S/gu,
    ownLine: /^\s*(?:delimiter\s.*|(?:exit|quit|help|status|use|source|system)\b[^;]*)$/i,
    runs: /^\\[gG]/,
    drops: /^\\c/,
  },
  sqlite: {
    token: /^\s*(?:\/|[gG][oO])\s*$|--.*|\/\*|[\p{L}\p{N}_$]+|\S/gu,
    ownLine: /^[.#]/,
    runs: /(?!)/,
    drops: /(?!)/,
  },
};

export const isSqlDialect = (name: string): name is SqlDialect => Object.hasOwn(SYNTAX, name);

const KEPT_WORDS = 8;
const MAX_WORD = 200;
const MAX_TEXT = 1024 * 1024 + 1;
const TRIGGER = /^(?:explain (?:query plan )?)?create (?:temp(?:orary)? )?trigger\b/;
const ROUTINE = /^create (?:or replace )?(?:function|procedure)\b/;
const SQLITE_RUNS = /^\s*(?:\/|go)\s*$/i;

const ownCommand = (text: string): Statement => ({ text, code: text, bare: text, words: [] });

const takesRows = ({ bare }: Statement): boolean =>
  /^\s*\\?copy\s/i.test(bare) && /\sfrom\s+p?stdin\b/i.test(bare);

interface Open extends Statement {
  /** What ends the quote or the comment that is open. */
  closer?: string;
  /** A backslash in that quote takes the next character with it. */
  escapes?: boolean;
  /** Of comments, and of the brackets and blocks in which a semicolon ends nothing. */
  comments: number;
  depth: number;
  lastTwo: [string, string];
}

const nothingOpen = (): Open => ({
  text: '',
  code: '',
  bare: '',
  words: [],
  comments: 0,
  depth: 0,
  lastTwo: ['', ''],
});

export class SqlSplitter {
  private open = nothingOpen();
  private delimiter = ';';
  private isCopying = false;

  constructor(private readonly dialect: SqlDialect) {}

  /** The client would wait for more lines. */
  get isOpen(): boolean {
    return this.open.words.length > 0 || this.open.closer !== undefined;
  }

  /** Gives the statements that this line ends. A row of data leaves none open, but would run if its COPY had failed. */
  add(line: string): Statement[] {
    const isRow = this.isCopying;
    const ended = [...this.split(line), ...(isRow ? this.end() : [])];
    this.isCopying = isRow ? line.trim() !== '\\.' : ended.some(takesRows);
    return ended;
  }

  private split(line: string): Statement[] {
    const { token, ownLine } = SYNTAX[this.dialect];
    if (!this.isOpen && ownLine.test(line)) return this.takeOwn(line);
    const ended: Statement[] = [];
    for (let at = this.pastQuote(line, 0); at < line.length; ) {
      token.lastIndex = at;
      const match = token.exec(line);
      if (!match) break;
      const isEnd = line.startsWith(this.delimiter, match.index) && !this.isInBlock;
      this.append(line.slice(at, match.index));
      at = match.index + (isEnd ? this.delimiter : match[0]).length;
      if (isEnd || this.runs(match[0], line)) ended.push(...this.end());
      else if (/^\\./.test(match[0])) ended.push(...this.takeOwn(match[0]));
      else at = this.take(match[0], line, at);
    }
    this.append('\n');
    return ended;
  }

  /** Gives the statement that is open, if there is one. */
  end(): Statement[] {
    const { text, code, bare, words } = this.open;
    this.open = nothingOpen();
    return words.length > 0 ? [{ text, code, bare, words }] : [];
  }

  /** An SQLite trigger holds statements of its own, and ends only with "; end;". */
  private get isInBlock(): boolean {
    const { depth, words, lastTwo } = this.open;
    if (this.dialect !== 'sqlite') return depth > 0;
    return TRIGGER.test(words.join(' ')) && lastTwo.join(' ') !== '; end';
  }

  private runs(token: string, line: string): boolean {
    if (this.dialect !== 'sqlite') return SYNTAX[this.dialect].runs.test(token);
    return token === line && SQLITE_RUNS.test(line) && !this.isInBlock;
  }

  private takeOwn(text: string): Statement[] {
    if (SYNTAX[this.dialect].drops.test(text)) this.end();
    if (this.dialect === 'mysql')
      this.delimiter = /^\s*(?:delimiter|\\d)\s+(\S+)/i.exec(text)?.[1] ?? this.delimiter;
    return [ownCommand(text)];
  }

  /** Gives the place in the line after this token, and after the quote or the comment that it starts. */
  private take(token: string, line: string, from: number): number {
    const { open, dialect } = this;
    const isComment =
      token.startsWith('--') || token.startsWith('/*') || (dialect === 'mysql' && token[0] === '#');
    this.append(token, isComment ? ' ' : token);
    open.closer = this.closerOf(token);
    open.escapes = dialect === 'mysql' ? /^['"]$/.test(token) : /^e'$/i.test(token);
    open.comments = Number(token === '/*');
    const to = this.pastQuote(line, from);
    if (!isComment) this.noteWord((token + line.slice(from, Math.min(to, from + MAX_WORD))).toLowerCase());
    return to;
  }

  private closerOf(token: string): string | undefined {
    if (token === '/*') return '*/';
    if (/^(?:['"]|e')$/i.test(token)) return token.slice(-1);
    if (this.dialect === 'postgres') return /^\$.*\$$/.test(token) ? token : undefined;
    if (token === '`') return token;
    return token === '[' && this.dialect === 'sqlite' ? ']' : undefined;
  }

  private noteWord(word: string): void {
    const { open } = this;
    if (open.words.length < KEPT_WORDS) open.words.push(word);
    open.lastTwo = [open.lastTwo[1], word];
    if (this.dialect !== 'postgres') return;
    const isOfBody = /^(?:begin|case|end)$/.test(word) && ROUTINE.test(open.words.join(' '));
    if (word === '(' || (isOfBody && (word === 'begin' || (word === 'case' && open.depth > 0)))) open.depth++;
    else if (word === ')' || (isOfBody && word === 'end')) open.depth = Math.max(open.depth - 1, 0);
  }

  /** Where the open quote or comment ends, or the line if that goes on. */
  private pastQuote(line: string, from: number): number {
    const { open } = this;
    const isComment = open.closer === '*/';
    let at = from;
    while (open.closer && at < line.length) at += this.step(line, at, open.closer);
    const passed = line.slice(from, at);
    this.append(passed, isComment ? '' : passed, '');
    return at;
  }

  /** How many characters go together here, within a quote or a comment. */
  private step(line: string, at: number, closer: string): number {
    const { open } = this;
    if (open.escapes && (line[at] === '\\' || line.startsWith(closer + closer, at))) return 2;
    const nests = closer === '*/' && this.dialect === 'postgres' && line.startsWith('/*', at);
    if (nests) open.comments++;
    else if (!line.startsWith(closer, at)) return 1;
    else if (--open.comments <= 0) open.closer = undefined;
    return closer.length;
  }

  private append(text: string, code = text, bare = code): void {
    const { open } = this;
    if (open.text.length > MAX_TEXT) return;
    open.text += text;
    open.code += code;
    open.bare += bare;
  }
}

/** All of them, the last of which may lack its end. */
export function statementsIn(text: string, dialect: SqlDialect): Statement[] {
  const splitter = new SqlSplitter(dialect);
  return [...text.split(/\r?\n/).flatMap((line) => splitter.add(line)), ...splitter.end()];
}

/** The text of a DO block. */
function bodyOf(code: string): string {
  const quote = /\$\w{0,99}\$|'/.exec(code);
  if (!quote) return '';
  const body = code.slice(quote.index + quote[0].length, code.lastIndexOf(quote[0]));
  return quote[0] === "'" ? body.replaceAll("''", "'") : body;
}

/** What a statement may run besides itself: the statements of a DO block, the change within a WITH, or a later line of its own. */
export function runWithin({ code, bare, words: [verb] }: Statement): string[] {
  const from = (text: string, starts: RegExp): string[] =>
    [...text.matchAll(starts)].slice(0, KEPT_WORDS).map((start) => text.slice(start.index + start[0].length));
  if (verb === 'with' || verb === 'explain')
    return from(bare, /[\s()](?=(?:delete|update|insert|merge)\s)/gi);
  if (verb !== 'do')
    return bare
      .trim()
      .split('\n')
      .slice(1)
      .filter((line) => /^\s*[a-z]/i.test(line));
  return statementsIn(bodyOf(code), 'postgres').flatMap((one) =>
    from(one.code, /^\s*|\b(?:begin|then|else|loop)\s+|\bexecute\s+(?:format\s*\(\s*)?'/gi),
  );
}

/** For a reader whose language is not known. */
export const readsAsSql = (text: string): boolean =>
  /^\s*(?:select\s+[^\d\s]|insert\s+into|delete\s+from|merge\s+into|update\s|truncate\s|grant\s|revoke\s|(?:create|alter|drop)\s)/i.test(
    text,
  );
