import { Check } from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import type { ReactNode } from 'react';

const ITEM = 'row cursor-pointer py-1 outline-none data-highlighted:bg-wash';

export function Menu({ trigger, children }: { trigger: ReactNode; children: ReactNode }): ReactNode {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align="start"
          sideOffset={4}
          collisionPadding={8}
          className="floating max-h-(--radix-dropdown-menu-content-available-height) max-w-80 min-w-52 overflow-y-auto p-1"
        >
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export function MenuItem({ onSelect, children }: { onSelect(): void; children: ReactNode }): ReactNode {
  return (
    <DropdownMenu.Item className={ITEM} onSelect={onSelect}>
      {children}
    </DropdownMenu.Item>
  );
}

interface MenuCheckProps {
  label: string;
  hint?: string;
  isOn: boolean;
  /** For one of several that are picked together. */
  staysOpen?: boolean;
  onChange(isOn: boolean): void;
}

export function MenuCheck({ label, hint, isOn, staysOpen, onChange }: MenuCheckProps): ReactNode {
  return (
    <DropdownMenu.CheckboxItem
      className={ITEM}
      checked={isOn}
      onCheckedChange={onChange}
      onSelect={(event) => staysOpen && event.preventDefault()}
    >
      <span className="min-w-0 flex-1 wrap-break-word">
        {label}
        {hint && <span className="block text-xs text-muted">{hint}</span>}
      </span>
      <Check className={isOn ? 'text-accent' : 'invisible'} />
    </DropdownMenu.CheckboxItem>
  );
}

export function MenuRule(): ReactNode {
  return <DropdownMenu.Separator className="my-1 border-t" />;
}
