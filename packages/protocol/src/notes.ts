const MEANINGS = {
  'agent-binding-unavailable': "The agent's own model was unavailable, so another answered.",
  'picked-model-unavailable': 'The model that you picked was unavailable, so another answered.',
  'stored-model-unavailable': "This conversation's model was unavailable, so another answered.",
  'summary-failed': 'No summary of the earlier messages could be made, so the model may lose sight of them.',
  'hook-still-blocking': 'A hook kept objecting, and was overruled.',
  'stopped-by-hook': 'A hook told the agent to stop.',
  // Only release 0.1.0 stored this.
  'stopped-with-parent': 'It was stopped with the conversation that started it.',
  'prompt-truncated-by-server':
    "The server counted far fewer tokens than it was sent, so it may have dropped some. State the model's context window in its provider's settings, and check that its chat template takes tools.",
  'price-estimated':
    "This model's price is not known, so its cost is a high estimate. State the price in its provider's settings.",
  'attachment-refused': 'An image or PDF could not be shown to the model, which answered without it.',
};

/** The notes that begin with a code and go on with the details. */
const OPENINGS: [code: string, words: string][] = [
  ['hook-failed:', 'A hook failed:'],
  ['mcp-server-unavailable:', 'An MCP server could not be used:'],
  ['model-refused:', 'The provider gave this reason for the refusal:'],
  ['settings-invalid,', 'The settings hold a mistake,'],
];

/** A note on a run that is a bare code. */
export type NoteCode = keyof typeof MEANINGS;

export function explainNote(note: string): string {
  if (Object.hasOwn(MEANINGS, note)) return MEANINGS[note as NoteCode];
  const [code = '', words = ''] = OPENINGS.find(([opening]) => note.startsWith(opening)) ?? [];
  return words + note.slice(code.length);
}
