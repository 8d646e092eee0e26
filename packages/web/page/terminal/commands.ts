import type { CommandRecord } from '@shuck/core/internal';
import { type Badge, badge, byId, element, KeyedElements, setChildren, showText } from '../dom.js';
import { durationOf, timeOf } from '../format.js';

const hasFailed = ({ exitCode }: CommandRecord): boolean => Boolean(exitCode);

function outcomeOf({ exitCode, durationMs }: CommandRecord, isOver: boolean): Badge | undefined {
  if (exitCode !== undefined) return { text: `Exit ${exitCode}`, tone: exitCode === 0 ? 'good' : 'bad' };
  return durationMs === undefined && !isOver ? { text: 'Running' } : undefined;
}

/** A command with its status and its time, as the list and the scrollback both show it. */
export function partsOf(command: CommandRecord, isOver: boolean): (HTMLElement | string)[] {
  const { line, startedAt, durationMs, actor, where } = command;
  const outcome = outcomeOf(command, isOver);
  const about = [timeOf(startedAt), durationMs !== undefined && durationOf(durationMs), actor, where];
  return [
    element('code', '', line),
    outcome ? badge(outcome) : '',
    element('span', 'quiet', about.filter(Boolean).join(' · ')),
  ];
}

/** The list of a terminal's commands. Each leads to its output. */
export class CommandList {
  private readonly list = byId('command-list');
  private readonly elements = new KeyedElements();

  constructor(private readonly onChosen: (command: CommandRecord) => void) {}

  draw(commands: CommandRecord[], isOver: boolean): void {
    const failed = commands.filter(hasFailed).length;
    const keyOf = (command: CommandRecord): string => JSON.stringify([command, isOver]);
    setChildren(
      this.list,
      this.elements.draw(commands, keyOf, (command) => this.itemOf(command, isOver)),
    );
    showText('failed-count', failed > 0 ? `${failed} failed` : undefined);
    showText(
      'no-commands',
      commands.length > 0 ? undefined : 'No command has been entered at a prompt here.',
    );
  }

  /** The last one that failed, or else the last. */
  showLatest(): void {
    const failed = [...this.list.querySelectorAll('.failed')].at(-1);
    (failed ?? this.list.lastElementChild)?.scrollIntoView({ block: 'center' });
  }

  private itemOf(command: CommandRecord, isOver: boolean): HTMLElement {
    const button = element('button', 'record', ...partsOf(command, isOver));
    button.onclick = () => this.onChosen(command);
    return element('li', hasFailed(command) ? 'failed' : '', button);
  }
}
