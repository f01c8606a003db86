import { QueryClientProvider } from '@tanstack/react-query';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { followEvents } from './api/events.ts';
import { queryClient, reread } from './api/queries.ts';

import { App } from './shell/app.tsx';
import { keepFocus } from './shell/focus.ts';
import './styles.css';

const page = document.getElementById('root') as HTMLElement;

keepFocus(page);
followEvents();
// The user may be back from editing a settings file, of which no event tells.
addEventListener('focus', () => reread());

createRoot(page).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <App />
    </QueryClientProvider>
  </StrictMode>,
);
