import { Menu } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { useWaitingCount } from '../api/workplace.ts';
import { createStore } from '../lib/store.ts';
import { IconButton } from './button.tsx';

/** Whether the sidebar is drawn over a narrow screen. */
export const drawerOpen = createStore(false);

export function Header({ title, children }: { title: ReactNode; children?: ReactNode }): ReactNode {
  return (
    <header className="flex min-h-12 shrink-0 items-center gap-2 border-b px-2 md:px-4">
      <span className="relative md:hidden">
        <IconButton label="Open the sidebar" icon={Menu} onClick={() => drawerOpen.set(true)} />
        {useWaitingCount() > 0 && <span className="absolute top-1 right-1 size-2 rounded-full bg-warn" />}
      </span>
      <h1 className="flex min-w-0 flex-1 items-center gap-2 text-base font-medium">{title}</h1>
      {children}
    </header>
  );
}

/** The scrolling column under a header. */
export function Body({ isWide, children }: { isWide?: boolean; children: ReactNode }): ReactNode {
  return (
    <div tabIndex={0} className="relative min-h-0 flex-1 overflow-y-auto">
      <div className={`mx-auto space-y-8 p-4 md:p-8 ${isWide ? 'max-w-6xl' : 'max-w-3xl'}`}>{children}</div>
    </div>
  );
}

interface SectionProps {
  title: string;
  hint?: string;
  action?: ReactNode;
  children: ReactNode;
}

export function Section({ title, hint, action, children }: SectionProps): ReactNode {
  return (
    <section aria-label={title} className="min-w-0 space-y-3">
      <div className="flex items-end justify-between gap-3">
        <div>
          <h2 className="text-base font-medium">{title}</h2>
          {hint && <p className="wrap-anywhere text-muted">{hint}</p>}
        </div>
        {action}
      </div>
      {children}
    </section>
  );
}

interface NavLinkProps {
  href: string;
  /** Otherwise it is also current on the pages below it. */
  isExact?: boolean;
  className?: string;
  children: ReactNode;
}

export function NavLink({ href, isExact, className = 'row', children }: NavLinkProps): ReactNode {
  const [location] = useLocation();
  const isCurrent = location === href || (!isExact && location.startsWith(`${href}/`));
  return (
    <Link href={href} className={className} aria-current={isCurrent ? 'page' : undefined}>
      {children}
    </Link>
  );
}

export function Tabs({ label, tabs }: { label: string; tabs: [name: string, href: string][] }): ReactNode {
  const look =
    'rounded-md px-2.5 py-1.5 font-medium text-muted hover:text-ink aria-[current=page]:bg-wash aria-[current=page]:text-ink';
  return (
    <nav aria-label={label} className="flex shrink-0 overflow-x-auto">
      {tabs.map(([name, href]) => (
        <NavLink key={href} href={href} isExact className={look}>
          {name}
        </NavLink>
      ))}
    </nav>
  );
}
