import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { Actions, Button, IconButton } from './button.tsx';

interface OverlayProps {
  className: string;
  onClose(): void;
  children: ReactNode;
}

/** A modal layer, open while it is mounted. It must hold a `Dialog.Title`. */
export function Overlay({ className, onClose, children }: OverlayProps): ReactNode {
  const [opener] = useState(document.activeElement as HTMLElement | null);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-50 bg-black/50" />
        <Radix.Content aria-describedby={undefined} className={className} onCloseAutoFocus={() => opener?.focus()}>
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

export const CENTRED = 'floating fixed inset-x-3 top-[8dvh] mx-auto max-h-[84dvh] max-w-xl overflow-y-auto';

export function Dialog({ title, onClose, children }: Omit<OverlayProps, 'className'> & { title: string }): ReactNode {
  return (
    <Overlay className={`${CENTRED} p-5`} onClose={onClose}>
      <Radix.Title className="mb-4 pr-8 text-base font-semibold wrap-break-word">{title}</Radix.Title>
      <div className="space-y-4">{children}</div>
      <IconButton label="Close" icon={X} onClick={onClose} className="absolute top-3.5 right-3.5" />
    </Overlay>
  );
}

interface ConfirmProps {
  title: string;
  verb: string;
  onConfirm(): void;
  onClose(): void;
  children: ReactNode;
}

export function Confirm({ title, verb, onConfirm, onClose, children }: ConfirmProps): ReactNode {
  const confirm = (): void => {
    onConfirm();
    onClose();
  };
  return (
    <Dialog title={title} onClose={onClose}>
      <p className="wrap-break-word text-muted">{children}</p>
      <Actions>
        <Button onClick={onClose}>Keep it</Button>
        <Button look="danger" onClick={confirm}>
          {verb}
        </Button>
      </Actions>
    </Dialog>
  );
}
