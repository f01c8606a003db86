import { Paperclip } from 'lucide-react';
import { type DragEvent, type ReactNode, useState } from 'react';
import { useAttach } from './attachments.tsx';

interface DropZoneProps {
  className: string;
  draftId: string;
  children: ReactNode;
}

export function DropZone({ className, draftId, children }: DropZoneProps): ReactNode {
  const attach = useAttach(draftId);
  const [isOver, setOver] = useState(false);

  function hover(event: DragEvent): void {
    if (!event.dataTransfer.types.includes('Files')) return;
    event.preventDefault();
    setOver(true);
  }

  function drop(event: DragEvent): void {
    setOver(false);
    if (event.dataTransfer.files.length === 0) return;
    event.preventDefault();
    attach([...event.dataTransfer.files]);
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keyboard has a button for it
    <div className={`relative ${className}`} onDragOver={hover} onDragLeave={() => setOver(false)} onDrop={drop}>
      {children}
      {isOver && (
        <p className="pointer-events-none absolute inset-2 flex items-center justify-center gap-2 rounded-xl border-2 border-dashed border-accent bg-page/90 text-base font-medium text-accent">
          <Paperclip /> Drop to attach
        </p>
      )}
    </div>
  );
}
