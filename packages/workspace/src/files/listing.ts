export const MOST_LISTED = 200;

/** One entry to a line, with advice when there are too many. */
export function listing(entries: string[], advice: string, most: number = MOST_LISTED): string {
  const shown = entries.slice(0, most).join('\n');
  return entries.length > most ? `${shown}\n[Only the first ${most} are shown. ${advice}]` : shown;
}
