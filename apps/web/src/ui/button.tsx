import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps, MouseEvent, ReactNode } from 'react';
import { Link } from 'wouter';
import { classes } from '../lib/format.ts';

const SHAPE =
  'inline-flex h-8 shrink-0 items-center justify-center gap-1.5 rounded-md font-medium whitespace-nowrap transition-colors disabled:opacity-50 aria-disabled:opacity-50';

const LOOKS = {
  primary: 'bg-brand text-white hover:bg-brand/90 focus-visible:outline-offset-2',
  plain: 'border bg-card hover:bg-wash',
  quiet: 'text-muted hover:bg-wash hover:text-ink',
  danger: 'border bg-card text-bad hover:bg-bad/10',
};

interface ButtonProps extends ComponentProps<'button'> {
  look?: keyof typeof LOOKS;
  icon?: LucideIcon;
  isBusy?: boolean;
}

export function Spinner(): ReactNode {
  return (
    <span className="inline-flex motion-safe:animate-spin">
      <LoaderCircle />
    </span>
  );
}

export function Button({
  look = 'plain',
  icon: Icon,
  isBusy,
  onClick,
  className,
  children,
  ...rest
}: ButtonProps): ReactNode {
  function click(event: MouseEvent<HTMLButtonElement>): void {
    // The second half of a double click would hit whatever the first has put there.
    if (isBusy || (children && event.detail > 1)) event.preventDefault();
    else onClick?.(event);
  }
  return (
    <button
      type="button"
      // Not `disabled`, which would lose the keyboard's place.
      aria-disabled={isBusy || undefined}
      onClick={click}
      className={classes(SHAPE, LOOKS[look], children ? 'px-3' : 'w-8', className)}
      {...rest}
    >
      {isBusy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: ButtonProps & { label: string; icon: LucideIcon }): ReactNode {
  return <Button look="quiet" aria-label={label} title={label} {...rest} />;
}

export function LinkButton({ href, children }: { href: string; children: ReactNode }): ReactNode {
  return (
    <Link href={href} className={classes(SHAPE, LOOKS.plain, 'px-3')}>
      {children}
    </Link>
  );
}

export function Actions(props: ComponentProps<'div'>): ReactNode {
  return <div className="flex max-w-full flex-wrap items-center gap-2" {...props} />;
}
