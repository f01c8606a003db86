import type { Conversation } from '@cadre/protocol';
import { type ClipboardEvent, type KeyboardEvent, type ReactNode, useRef, useState } from 'react';
import { useNames } from '../api/workplace.ts';
import { useStore } from '../lib/store.ts';
import { draftOf } from './draft.ts';
import { useSuggestions } from './suggestions.tsx';

export function inputIdOf(conversationId: string): string {
  return `message-${conversationId}`;
}

interface MessageInputProps {
  conversation: Conversation;
  takesFocus: boolean;
  onSend(): void;
  onFiles(files: File[]): void;
}

export function MessageInput({ conversation, takesFocus, onSend, onFiles }: MessageInputProps): ReactNode {
  const draft = draftOf(conversation.id).text;
  const text = useStore(draft);
  const field = useRef<HTMLTextAreaElement>(null);
  const [caret, setCaret] = useState(0);
  const label = `Message ${useNames(conversation.project)(conversation)}`;
  const suggestions = useSuggestions(conversation, text.slice(0, caret), (word, replacement) => {
    field.current?.setRangeText(replacement, caret - word.length, caret, 'end');
    if (field.current) follow(field.current);
  });

  function follow({ value, selectionStart }: HTMLTextAreaElement): void {
    draft.set(value);
    setCaret(selectionStart);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing || event.shiftKey) return;
    if (suggestions.takeKey(event)) event.preventDefault();
    else if (event.key === 'Enter') {
      event.preventDefault();
      onSend();
    }
  }

  function onPaste(event: ClipboardEvent): void {
    const { files, types } = event.clipboardData;
    // Office programs copy text together with a picture of it; the text is what was meant.
    if (files.length === 0 || types.includes('text/rtf')) return;
    event.preventDefault();
    onFiles([...files]);
  }

  return (
    <>
      {suggestions.list}
      <textarea
        ref={field}
        id={inputIdOf(conversation.id)}
        rows={1}
        aria-label={label}
        aria-activedescendant={suggestions.activeId}
        placeholder={label}
        // biome-ignore lint/a11y/noAutofocus: writing is what a chat is opened for
        autoFocus={takesFocus && matchMedia('(pointer: fine)').matches}
        className="block field-sizing-content max-h-[40dvh] min-h-11 w-full resize-none px-3.5 pt-3 text-base outline-none pointer-coarse:text-[1rem]"
        value={text}
        onChange={(event) => follow(event.currentTarget)}
        onSelect={(event) => setCaret(event.currentTarget.selectionStart)}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
      />
    </>
  );
}
