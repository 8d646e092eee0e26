/** The way of all that is typed: each part of the terminal learns of it, in order, and then the keyboard writes it. */
import type { Actor, Size } from '../../types.js';
import type { CommandTimer } from '../commands/commands.js';
import type { EnteredLine, LineModel } from '../commands/line-model.js';
import { promptOnOwnRow } from '../commands/prompt-row.js';
import type { Selection } from '../detect/selection.js';
import { isUnproven, type Observation } from '../detect/situation.js';
import type { WaitMonitor } from '../detect/wait-monitor.js';
import { type Arrival, type Delivery, type Draft, isLoss } from '../echo/draft.js';
import { LineTypist } from '../echo/line-typist.js';
import { ProvenEditor } from '../echo/proven-editor.js';
import { cursorLineOf } from '../echo/shown.js';
import { ENTER } from '../keyboard/encode.js';
import type { Keyboard } from '../keyboard/keyboard.js';
import type { Typing } from '../keyboard/typing.js';
import type { Secrets } from '../secrets/secrets.js';
import type { Transaction } from '../shells/transaction.js';
import type { EventHub } from './event-hub.js';
import { activityOf, type Parts } from './observe.js';

interface InputParts extends Parts {
  keyboard: Keyboard;
  lineModel: LineModel;
  secrets: Secrets;
  monitor: WaitMonitor;
  selection: Selection;
  transaction: Transaction;
  commands: CommandTimer;
  events: EventHub;
  isRemote(): boolean;
  editorSize(): Size;
  show(text: string): void;
}

export class TerminalInput {
  /** Of the things typed. */
  count = 0;
  private readonly typist: LineTypist;
  private readonly provenEditor = new ProvenEditor();

  constructor(private readonly parts: InputParts) {
    const { secrets, device, shells, clock } = parts;
    this.typist = new LineTypist(
      {
        ...parts,
        redactor: secrets.redactor,
        activity: () => activityOf(parts),
        isInLineMode: () => device.modes().canonical,
        readerStamp: () => `${device.foreground()} ${shells.layers.promptCount}`,
      },
      clock,
    );
  }

  /** A line of the agent's is being typed, and its echo read. */
  get isDrafting(): boolean {
    return this.typist.isBusy;
  }

  send(typing: Typing, actor: Actor): void {
    this.typist.abandon();
    this.commit(typing, actor);
    this.parts.keyboard.type(typing);
  }

  /** Enters the agent's line. Where the reader makes its own echo, Enter is pressed only if that shows all of it. */
  enterLine(
    typing: Typing & { type: 'line' },
    seen: Observation,
    onDone: (delivery: Delivery) => void,
  ): void {
    const { at, text } = typing;
    const { canonical, echo } = seen.modes;
    const { lineModel, screen, events } = this.parts;
    const fitsRow = seen.view.beforeCursor.length + text.length < screen.size.cols;
    if (canonical || echo || !text || (this.provenEditor.takes(text, seen) && fitsRow)) {
      this.commit(typing, 'agent', canonical && !echo ? { type: 'unechoed' } : undefined);
      this.parts.keyboard.type(typing);
      return;
    }
    const mayBeSecret = isUnproven(at);
    lineModel.beginAt(at);
    this.parts.secrets.typed.noteDraft(text, mayBeSecret);
    events.emit({ type: 'draft', at });
    this.movePromptFor(typing);
    const draft = {
      text,
      prompt: cursorLineOf(screen),
      isIndented: at.indented,
      joinsText: !lineModel.isEmpty,
      mayBeSecret,
      isAtShell: seen.layer.hasHooks === true && !seen.layer.command?.entry,
    };
    const from = this.parts.clock.now();
    this.typeChecked(draft, (delivery) => {
      this.noteIfStarred(text, from);
      events.emit({ type: 'draft-end', text: this.parts.secrets.redactor.hide(text), at, delivery });
      if (delivery.type === 'whole' && !delivery.wasRetried) this.provenEditor.note(text, seen);
      if (!isLoss(delivery) && delivery.type !== 'taken') {
        this.commit(typing, 'agent', delivery);
        this.parts.keyboard.write(ENTER);
      }
      onDone(delivery);
    });
  }

  /** For a secret at a question whose words do not say that it hides the reply. Its first character has to show that. */
  enterIfHidden(typing: Typing & { type: 'reply' }, onDone: (delivery: Delivery) => void): void {
    const { screen, keyboard, secrets, clock } = this.parts;
    const [first = ''] = typing.text;
    const from = clock.now();
    this.typeChecked({ text: first, prompt: cursorLineOf(screen), mustBeHidden: true }, (delivery) => {
      if (!isLoss(delivery)) {
        this.commit(typing, 'agent');
        keyboard.write(typing.text.slice(first.length) + ENTER);
      }
      secrets.typed.noteSecretTyping({ from, to: clock.now(), strokes: typing.text, star: first });
      onDone(delivery);
    });
  }

  enterSlowly(typing: Typing & { type: 'reply' }, onDone: (delivery: Delivery) => void): void {
    const { screen, keyboard, secrets, clock } = this.parts;
    const from = clock.now();
    this.commit(typing, 'agent');
    this.typeChecked({ text: typing.text, prompt: cursorLineOf(screen), isPassword: true }, (delivery) => {
      if (!isLoss(delivery)) keyboard.write(ENTER);
      secrets.typed.noteSecretTyping({
        from,
        to: clock.now(),
        strokes: typing.text,
        star: secrets.redactor.stars.current,
      });
      onDone(delivery);
    });
  }

  /** Types the rest of a reply whose start has been typed, and reads the whole of it back. */
  completeReply(draft: Draft & { typed: string }, onDone: (delivery: Delivery) => void): void {
    const { text, typed } = draft;
    this.commit({ type: 'text', text: text.slice(typed.length) }, 'agent');
    this.typeChecked(draft, (delivery) => {
      if (delivery.type === 'whole') this.parts.turnLog.noteReadBack(text, this.parts.screen.view());
      onDone(delivery);
    });
  }

  /** Erases a line that is still being typed. It takes a moment until `isDrafting` says that this is done. */
  cancelLine(): void {
    this.typist.cancel();
  }

  /** The same, with no wait for the erasing to show. */
  abandonLine(): void {
    this.typist.abandon();
  }

  /** For output that has been drawn. */
  noteOutput(text: string): void {
    this.typist.noteOutput(text);
  }

  /** Its stars may have come in pieces, which no trace could tell from others. */
  private noteIfStarred(text: string, from: number): void {
    const { redactor, typed } = this.parts.secrets;
    const star = redactor.stars.current;
    if (star && redactor.has(text))
      typed.noteSecretTyping({ from, to: this.parts.clock.now(), strokes: text, star });
  }

  private typeChecked(draft: Draft, onDone: (delivery: Delivery) => void): void {
    this.parts.monitor.noteInput();
    this.typist
      .type(draft, (delivery) => {
        if (isLoss(delivery)) this.parts.lineModel.noteLoss(delivery.isErased ? '' : draft.text);
        onDone(delivery);
      })
      // A fault in a timer is contained, and one in a promise would end the process.
      .catch((error) =>
        this.parts.clock.after(0, () => {
          throw error;
        }),
      );
  }

  /** For each thing typed, just before its last bytes are written. `arrival` is what its echo has shown by then. */
  private commit(typing: Typing, actor: Actor, arrival?: Arrival): void {
    const { screen, turnLog, events, clock } = this.parts;
    this.count++;
    this.parts.secrets.typed.noteTyping(typing, actor);
    const line = this.parts.lineModel.commit(typing, actor);
    this.parts.transaction.noteTyping(typing, line);
    const command = this.parts.shells.noteTyping(typing, line, actor);
    if (command) this.parts.commands.begin(command, clock.now(), turnLog.lastActivityAt);
    events.emit({
      type: 'typing',
      typing: this.parts.secrets.hideIn(typing),
      actor,
      line: line && this.hideIn(line),
      command,
      arrival,
    });
    if (!arrival) this.movePromptFor(typing);
    const isKeyAtScreen = typing.type === 'key' && typing.at?.kind === 'screen';
    this.parts.selection.noteTyping(isKeyAtScreen);
    turnLog.noteTyping(typing, line, actor, screen.view().line, clock.now());
    this.parts.monitor.noteInput();
    const isEnter = typing.type === 'key' && typing.key.bytes.endsWith('\r');
    if (typing.type === 'line' || (isEnter && !isKeyAtScreen && !screen.display.cursorHidden))
      screen.forgetMoves();
  }

  private movePromptFor(typing: Typing): void {
    const redrawn = promptOnOwnRow(typing, this.parts.turnLog.latest, this.parts.screen);
    if (!redrawn || this.parts.device.modes().canonical) return;
    this.parts.show(redrawn);
    this.parts.events.emit({ type: 'prompt-moved' });
  }

  private hideIn(line: EnteredLine): EnteredLine {
    if (this.parts.secrets.redactor.isEmpty) return line;
    const hidden = <Part extends { text: string }>(part: Part): Part => ({
      ...part,
      text: this.parts.secrets.redactor.hide(part.text),
    });
    return {
      ...hidden(line),
      statement: hidden(line.statement),
      admission: line.admission && hidden(line.admission),
    };
  }
}
