/** Reads a shell's line with a real parser. This module is loaded when a line first needs it. */
import { type Command, parse, type SyntaxNode } from 'unbash';

export interface SimpleCommand {
  /** Without their quotes. An expansion stands as it was written. */
  words: string[];
  /** Its input is no pipe or file, and it runs in the foreground. */
  readsTerminal: boolean;
}

const redirectsInput = ({ redirects }: Pick<Command, 'redirects'>): boolean =>
  redirects.some(({ operator, descriptor }) => operator.startsWith('<') && !descriptor);

/** What runs as a part of `node`. A function's body does not run where it is defined. */
function partsOf(node: SyntaxNode): readonly (SyntaxNode | undefined)[] {
  switch (node.type) {
    case 'If':
      return [node.clause, node.then, ...node.elif, node.else];
    case 'Elif':
      return [node.clause, node.then];
    case 'While':
      return [node.clause, node.body];
    case 'Case':
      return node.items;
    case 'For':
    case 'ArithmeticFor':
    case 'Select':
    case 'Subshell':
    case 'BraceGroup':
    case 'CaseItem':
      return [node.body];
    case 'Statement':
    case 'Redirected':
      return [node.command];
    default:
      return 'commands' in node ? node.commands : [];
  }
}

function commandsOf(node: SyntaxNode, readsTerminal: boolean): SimpleCommand[] {
  if (node.type === 'Command') {
    const words = [node.name ?? [], node.args]
      .flat()
      .map((word) => (word.type === 'Word' ? word.value : word.text));
    return [{ words, readsTerminal: readsTerminal && !redirectsInput(node) }];
  }
  const isCutOff =
    (node.type === 'Statement' && node.background) || (node.type === 'Redirected' && redirectsInput(node));
  return partsOf(node).flatMap((part, at) =>
    part ? commandsOf(part, readsTerminal && !isCutOff && (node.type !== 'Pipeline' || at === 0)) : [],
  );
}

/** In the order in which they are written. Those in substitutions are left out. */
export const commandsIn = (line: string): SimpleCommand[] => commandsOf(parse(line), true);
