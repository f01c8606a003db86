import { KeyRound } from 'lucide-react';
import { Dialog } from 'radix-ui';
import { type ReactNode, Suspense, useEffect, useLayoutEffect, useRef } from 'react';
import { Toaster } from 'sonner';
import { useLocation } from 'wouter';
import { signedOut } from '../api/client.ts';
import { disconnected } from '../api/events.ts';
import { settingsMistake } from '../api/queries.ts';
import { useKnowsProject } from '../api/workplace.ts';
import { useAttention } from '../approvals/attention.ts';
import { useStore } from '../lib/store.ts';
import { FolderDialog } from '../navigation/folder-dialog.tsx';
import { paletteOpen } from '../navigation/navigation.ts';
import { Button } from '../ui/button.tsx';
import { Overlay } from '../ui/dialog.tsx';
import { ErrorBoundary } from '../ui/error-boundary.tsx';
import { Empty, Loading } from '../ui/feedback.tsx';
import { drawerOpen } from '../ui/page.tsx';
import { focusScreen } from './focus.ts';
import { Palette } from './palette.tsx';
import { Screens } from './screens.tsx';
import { Sidebar } from './sidebar.tsx';
import { theme } from './theme.ts';

function togglePalette(event: KeyboardEvent): void {
  if (event.key !== 'k' || !(event.metaKey || event.ctrlKey)) return;
  event.preventDefault();
  paletteOpen.set(!paletteOpen.get());
}

function Drawer({ place }: { place: string }): ReactNode {
  // biome-ignore lint/correctness/useExhaustiveDependencies: going somewhere else closes it
  useEffect(() => drawerOpen.set(false), [place]);
  if (!useStore(drawerOpen)) return null;
  return (
    <Overlay className="fixed inset-y-0 left-0 z-50 w-72 outline-none" onClose={() => drawerOpen.set(false)}>
      <Dialog.Title className="sr-only">Sidebar</Dialog.Title>
      <Sidebar />
    </Overlay>
  );
}

function DockedSidebar({ place }: { place: string }): ReactNode {
  const sidebar = useRef<HTMLDivElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the keyboard follows the link that it has opened
  useEffect(() => {
    if (sidebar.current?.contains(document.activeElement)) focusScreen();
  }, [place]);
  return (
    <div ref={sidebar} className="w-60 shrink-0 max-md:hidden">
      <Button look="primary" className="fixed top-2 left-2 z-50 not-focus:-top-12" onClick={focusScreen}>
        Skip the sidebar
      </Button>
      <ErrorBoundary showing={place}>
        <Sidebar />
      </ErrorBoundary>
    </div>
  );
}

function Banners(): ReactNode {
  const mistake = useStore(settingsMistake);
  return (
    <>
      {useStore(disconnected) && (
        <p role="status" className="bg-warn/10 px-4 py-1.5 text-center text-warn">
          The connection to Cadre was lost. Reconnecting…
        </p>
      )}
      {mistake && (
        <p
          role="alert"
          className="max-h-40 shrink-0 overflow-y-auto bg-bad/10 px-4 py-1.5 wrap-anywhere whitespace-pre-wrap"
        >
          <strong className="block font-semibold text-bad">
            No new work starts until this file is mended and saved
          </strong>
          {mistake}
        </p>
      )}
    </>
  );
}

function Workplace(): ReactNode {
  const [place] = useLocation();
  useAttention();
  useEffect(() => {
    addEventListener('keydown', togglePalette);
    return () => removeEventListener('keydown', togglePalette);
  }, []);
  return (
    <div className="flex h-dvh">
      <DockedSidebar place={place} />
      <main className="flex min-w-0 flex-1 flex-col">
        <Banners />
        <ErrorBoundary showing={place}>
          <Suspense fallback={<Loading />}>
            <Screens />
          </Suspense>
        </ErrorBoundary>
      </main>
      <ErrorBoundary showing={place}>
        <Drawer place={place} />
        <FolderDialog />
        {useStore(paletteOpen) && <Palette />}
      </ErrorBoundary>
    </div>
  );
}

export function App(): ReactNode {
  const chosenTheme = useStore(theme);
  const knowsProject = useKnowsProject();
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = chosenTheme;
  }, [chosenTheme]);
  if (useStore(signedOut)) {
    return (
      <main>
        <Empty icon={KeyRound} title="Sign in to Cadre">
          <p>
            Open the link that <code>cadre serve</code> printed in your terminal.
          </p>
        </Empty>
      </main>
    );
  }
  return (
    <>
      {knowsProject ? (
        <Workplace />
      ) : (
        <main>
          <Loading />
        </main>
      )}
      <Toaster theme={chosenTheme} position="top-right" offset={{ top: 56 }} mobileOffset={{ top: 104 }} />
    </>
  );
}
