import type { Cadre } from '@cadre/core';
import type { Passage } from '../passage.ts';
import type { Session } from '../session.ts';

export interface Chat {
  cadre: Cadre;
  session: Session;
  /** Under the transcript, until the user's next line. */
  show(passages: Passage[]): void;
  /** Puts a text in the line, for the user to edit. */
  draft(text: string): void;
  leave(): void;
}

/** A command as help and completion show it. */
export interface Listed {
  /** With its slash. */
  name: string;
  /** How its argument is written. Without it, it takes none. */
  takes?: string;
  does: string;
}

export interface Command extends Listed {
  /** It means nothing in a member's or a specialist's own chat. */
  isForLead?: boolean;
  run(chat: Chat, argument: string): unknown;
}
