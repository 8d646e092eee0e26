/** Every command that a PowerShell text would run, wherever it stands: in a block, a string or an assignment. */
import { ANY_UNKNOWN, type ShellText, UNKNOWN, UNKNOWN_WORD } from './shell-commands.js';
import { windowsCommand } from './windows-commands.js';

const MAX_DEPTH = 64;
/** The word for a block, whose commands are found by themselves. */
const BLOCK = '{}';

/** PowerShell takes typographic quotes and dashes for the plain ones. */
const plainly = (text: string): string =>
  text.replace(/[‘-‛]/g, "'").replace(/[“-„]/g, '"').replace(/[–-―]/g, '-').replace(/\r\n?/g, '\n');

const BLANK = /(?:[^\S\n]|,|`\n|<#[\s\S]*?#>|#.*)+/y;
const SEPARATOR = /[;\n]|&&|\|\|?/y;
const PIPE = /\|(?!\|)/y;
const KEYWORD =
  /(?:if|elseif|else|foreach|for|while|do|until|switch|default|try|catch|finally|function|filter|begin|process|end|trap|class|enum|break|continue)(?=[\s({;}]|$)/iy;
const BEFORE_STATEMENT = /(?:return|throw|exit)(?=[\s(;}]|$)/iy;
const PARAMETERS = /(?:\[\w+\([^)]*\)\]\s*)?param\s*(?=\()/iy;
const CALL_OPERATOR = /&(?!&)|\.(?=[\s'"$({])/y;
const STARTS_EXPRESSION = /[-+!$'"@[({]|\.?\d[\d.]*(?:[kmgt]b)?(?![\w.\\])/iy;
const ASSIGNS = /=|in(?=\s)/iy;
const VARIABLE = /\$(?:\{[^}]*\}|[\w?^$]+(?::\w+)?)/y;
const SPLAT = /@\w+/y;
const OPENING = /[$@]?\(|@?\{/y;
const PLAIN = /(?:>&|[^\s,;&|(){}'"`$@=])+|[$@=]/y;
const LITERAL = /@'[^\S\n]*\n([\s\S]*?)\n?(?<=\n)'@|'((?:[^']|'')*)'/y;
const STARTS_STRING = /@"[^\S\n]*\n|"/y;
const IN_STRING = /[^"`$\n]+|""|[\s\S]/y;

const CALLS_METHOD = /(?:::|\.)\S+?\(/;
/** Methods that run a text or a program, or that delete as a command would. */
const HIDES_COMMAND =
  /(?:::|\.)(?:start|invoke\w*|create|newscriptblock|addscript|addcommand|run|exec|shellexecute|expandstring|delete\w*|kill|["$][^(\s]*|)\(/i;

/** The text ends inside a string or a block. */
class Unended extends Error {}

class Splitter {
  readonly found: ShellText = { commands: [], isUnreadable: false, lacks: false };
  private at = 0;
  private depth = 0;

  constructor(private readonly text: string) {}

  /** The statements up to `closer`, or to the end. In a table each starts with a key. */
  block(closer: string, isTable = false): void {
    if (++this.depth > MAX_DEPTH) throw new RangeError();
    let [input, hasKey]: [string | undefined, boolean] = [undefined, isTable];
    while (!this.isAtEnd(closer, input !== undefined)) {
      if (this.take(SEPARATOR)) continue;
      const printed: string = hasKey ? this.expression() : this.statement(input);
      hasKey = isTable && this.text[this.at - 1] !== '=';
      input = this.peek(PIPE) && printed;
    }
    this.at++;
    this.depth--;
  }

  private isAtEnd(closer: string, followsPipe: boolean): boolean {
    this.take(BLANK);
    const next = this.text.charAt(this.at);
    if (!next && (closer || followsPipe)) throw new Unended();
    if (next !== closer && /[)}]/.test(next)) throw new RangeError();
    return next === closer;
  }

  /** Gives what it prints, as far as that is known. */
  private statement(input: string | undefined): string {
    if (this.take(BEFORE_STATEMENT)) return UNKNOWN;
    if (this.take(PARAMETERS)) return this.piece();
    if (!this.take(KEYWORD))
      return !this.take(CALL_OPERATOR) && this.peek(STARTS_EXPRESSION)
        ? this.expression()
        : this.command(input);
    // Another statement may follow its block with no semicolon.
    while (this.hasWord() && this.word() !== BLOCK);
    return UNKNOWN;
  }

  private command(input: string | undefined): string {
    const [words, written]: [string[], string[]] = [[], []];
    while (this.hasWord()) {
      const [from, word] = [this.at, this.word()];
      words.push(word);
      written.push(ANY_UNKNOWN.test(word) ? this.text.slice(from, this.at) : word);
    }
    const [program = BLOCK, ...args] = words;
    if (program !== BLOCK)
      this.found.commands.push({ ...windowsCommand(words, written, input !== undefined), input });
    return /^(?:echo|write|write-output)$/i.test(program) ? args.join('\n') : UNKNOWN;
  }

  /** It ends at an assignment, since a command may follow that. A call of a method counts as a command itself. */
  private expression(): string {
    const [from, values] = [this.at, [] as string[]];
    while (this.hasWord() && !this.take(ASSIGNS)) values.push(this.word(true));
    const code = this.text.slice(from, this.at).trim();
    const outsideStrings = code.replace(/@(['"])\s*?\n[\s\S]*?\n\1@|'[^']*'|"[^"]*"/g, '""');
    if (CALLS_METHOD.test(outsideStrings)) this.found.commands.push({ words: [code] });
    this.found.isUnreadable ||= HIDES_COMMAND.test(outsideStrings);
    return values.length === 1 && /^@?['"]/.test(code) ? (values[0] ?? '') : UNKNOWN;
  }

  private hasWord(): boolean {
    this.take(BLANK);
    return !/^[;\n|&)}]?$/.test(this.text.charAt(this.at));
  }

  private word(endsAtAssignment = false): string {
    let word = '';
    while (
      !/^[\s,;|&)}]?$/.test(this.text.charAt(this.at)) &&
      !(endsAtAssignment && this.text[this.at] === '=')
    ) {
      if (word && this.text[this.at] === '{') break;
      word += this.piece();
      if (word === BLOCK) break;
    }
    return word;
  }

  private piece(): string {
    const opening = this.take(OPENING)?.[0];
    if (opening) {
      this.block(opening.endsWith('(') ? ')' : '}', opening === '@{');
      return opening === '{' ? BLOCK : UNKNOWN;
    }
    const literal = this.take(LITERAL);
    if (literal) return literal[1] ?? literal[2]?.replaceAll("''", "'") ?? '';
    const quote = this.take(STARTS_STRING)?.[0];
    if (quote) return this.string(quote === '"' ? /"(?!")/y : /\n?(?<=\n)"@/y);
    if (this.take(VARIABLE) ?? this.take(SPLAT)) return UNKNOWN;
    const plain = this.text.startsWith("@'", this.at) ? undefined : this.take(PLAIN);
    if (plain) return plain[0];
    if (this.text[this.at] !== '`') throw new Unended();
    return this.escaped();
  }

  private string(closer: RegExp): string {
    let text = '';
    while (!this.take(closer)) text += this.pieceOfString();
    return text;
  }

  private pieceOfString(): string {
    if (this.at >= this.text.length) throw new Unended();
    if (this.text[this.at] === '`') return this.escaped();
    if (this.take(VARIABLE)) return UNKNOWN_WORD;
    if (!this.take(/\$\(/y)) return this.take(IN_STRING)?.[0].replace('""', '"') ?? '';
    this.block(')');
    return UNKNOWN_WORD;
  }

  private escaped(): string {
    this.at += 2;
    if (this.at > this.text.length) throw new Unended();
    const character = this.text.charAt(this.at - 1);
    return { n: '\n', r: '\n', t: '\t', u: UNKNOWN }[character] ?? character;
  }

  private peek(form: RegExp): RegExpExecArray | undefined {
    form.lastIndex = this.at;
    return form.exec(this.text) ?? undefined;
  }

  private take(form: RegExp): RegExpExecArray | undefined {
    const match = this.peek(form);
    this.at += match?.[0].length ?? 0;
    return match;
  }
}

export function readPowerShell(text: string): ShellText {
  const splitter = new Splitter(plainly(text));
  try {
    splitter.block('');
    return splitter.found;
  } catch (error) {
    return { ...splitter.found, isUnreadable: true, lacks: error instanceof Unended };
  }
}
