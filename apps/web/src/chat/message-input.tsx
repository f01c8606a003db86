import { type ClipboardEvent, type KeyboardEvent, type ReactNode, useRef, useState } from 'react';
import { useStore } from '../lib/store.ts';
import { useAttach } from './attachments.tsx';
import { draftOf } from './draft.ts';
import { useSuggestions } from './suggestions.tsx';

export function inputIdOf(draftId: string): string {
  return `message-${draftId}`;
}

interface MessageInputProps {
  draftId: string;
  /** The project whose files `@` completes. */
  cwd: string | undefined;
  label: string;
  placeholder?: string;
  hasCommands?: boolean;
  takesFocus: boolean;
  onSend(event: KeyboardEvent): void;
}

export function MessageInput(props: MessageInputProps): ReactNode {
  const { draftId, label, placeholder = label, takesFocus, onSend } = props;
  const draft = draftOf(draftId).text;
  const attach = useAttach(draftId);
  const text = useStore(draft);
  const field = useRef<HTMLTextAreaElement>(null);
  const [caret, setCaret] = useState(0);
  const suggestions = useSuggestions(props, text.slice(0, caret), (word, replacement) => {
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
      onSend(event);
    }
  }

  function onPaste(event: ClipboardEvent): void {
    const { files, types } = event.clipboardData;
    // Office programs copy text together with a picture of it; the text is what was meant.
    if (files.length === 0 || types.includes('text/rtf')) return;
    event.preventDefault();
    attach([...files]);
  }

  return (
    <>
      {suggestions.list}
      <textarea
        ref={field}
        id={inputIdOf(draftId)}
        rows={1}
        aria-label={label}
        aria-activedescendant={suggestions.activeId}
        placeholder={placeholder}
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
