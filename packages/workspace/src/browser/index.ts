import type { Sight, Visit } from './view-page.ts';

export { findBrowser } from './find-browser.ts';

/** Loads the browser's library only when a page is asked for. */
export async function viewPage(visit: Visit): Promise<Sight> {
  return (await import('./view-page.ts')).viewPage(visit);
}
