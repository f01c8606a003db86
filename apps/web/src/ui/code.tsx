import { Copy } from 'lucide-react';
import { lazy, type ReactNode, Suspense } from 'react';
import { toast } from 'sonner';
import { IconButton } from './button.tsx';

const Highlighted = lazy(async () => ({ default: (await import('./highlight.tsx')).Highlighted }));

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colour codes begin with one
const COLOUR_CODE = /\u001b\[[\d;]*m/g;

/** Text shown exactly as it is: a command, its output, a file. */
function Verbatim({ children }: { children: ReactNode }): ReactNode {
  return (
    <pre
      tabIndex={0}
      className="max-h-96 overflow-auto rounded-md border bg-panel px-3 py-2 text-xs leading-relaxed wrap-anywhere whitespace-pre-wrap"
    >
      <code>{children}</code>
    </pre>
  );
}

/** What the user is asked to approve: all of it in view, with characters that hide or reorder text spelled out. */
export function Exact({ text }: { text: string }): ReactNode {
  const spelled = text.replace(/(?![\t\n])[\p{Cc}\p{Cf}]/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);
  return (
    <div className="*:max-h-none">
      <Verbatim>{spelled}</Verbatim>
    </div>
  );
}

export function Output({ text }: { text: string }): ReactNode {
  return <Verbatim>{text.replace(COLOUR_CODE, '').trimEnd() || 'No output.'}</Verbatim>;
}

export function Code({ text, language }: { text: string; language?: string }): ReactNode {
  const copy = (): void =>
    void navigator.clipboard.writeText(text).then(
      () => toast('Copied'),
      () => toast.error('The browser refused to copy.'),
    );
  return (
    <div className="group relative">
      <Verbatim>
        <Suspense fallback={text}>{language ? <Highlighted text={text} language={language} /> : text}</Suspense>
      </Verbatim>
      {navigator.clipboard && (
        <IconButton
          label="Copy"
          icon={Copy}
          onClick={copy}
          className="absolute top-0.5 right-0.5 bg-panel opacity-0 group-hover:opacity-100 focus:opacity-100"
        />
      )}
    </div>
  );
}
