import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { type ReactNode, useRef, useState } from 'react';
import { Actions, Button, IconButton } from './button.tsx';

interface OverlayProps {
  className: string;
  onClose(): void;
  /** Whether a click outside is to be ignored. */
  staysOpen?(): boolean;
  children: ReactNode;
}

/** A modal layer, open while it is mounted. It must hold a `Dialog.Title`. Unless something takes the focus, its opener gets it back. */
export function Overlay({ className, onClose, staysOpen, children }: OverlayProps): ReactNode {
  const [opener] = useState(document.activeElement as HTMLElement | null);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-50 bg-black/50" />
        <Radix.Content
          aria-describedby={undefined}
          className={className}
          onInteractOutside={(event) => staysOpen?.() && event.preventDefault()}
          onCloseAutoFocus={() => document.activeElement === document.body && opener?.focus()}
        >
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

export const CENTRED = 'floating fixed inset-x-3 top-[8dvh] mx-auto max-h-[84dvh] max-w-xl overflow-y-auto';

function holdsText(body: Element | null): boolean {
  const fields = body?.querySelectorAll<HTMLInputElement>('textarea, input:not([type=checkbox], [type=radio])') ?? [];
  return [...fields].some(({ value }) => value);
}

interface DialogProps {
  title: string;
  onClose(): void;
  children: ReactNode;
}

export function Dialog({ title, onClose, children }: DialogProps): ReactNode {
  const body = useRef<HTMLDivElement>(null);
  return (
    <Overlay className={`${CENTRED} p-5`} onClose={onClose} staysOpen={() => holdsText(body.current)}>
      <Radix.Title className="mb-4 pr-8 text-base font-semibold wrap-break-word">{title}</Radix.Title>
      <div ref={body} className="space-y-4">
        {children}
      </div>
      <IconButton label="Close" icon={X} onClick={onClose} className="absolute top-3.5 right-3.5" />
    </Overlay>
  );
}

interface ConfirmProps extends DialogProps {
  verb: string;
  onConfirm(): void;
}

/** Asks before something is removed or undone. Its children say what goes and what stays. */
export function Confirm({ title, verb, onConfirm, onClose, children }: ConfirmProps): ReactNode {
  const confirm = (): void => {
    onConfirm();
    onClose();
  };
  return (
    <Dialog title={title} onClose={onClose}>
      <div className="space-y-2 wrap-break-word text-muted">{children}</div>
      <Actions>
        <Button onClick={onClose}>Keep it</Button>
        <Button look="danger" onClick={confirm}>
          {verb}
        </Button>
      </Actions>
    </Dialog>
  );
}
