const MEANINGS = new Map([
  ['agent-binding-unavailable', "The agent's own model was unavailable, so another answered."],
  ['picked-model-unavailable', 'The model that you picked was unavailable, so another answered.'],
  ['stored-model-unavailable', "This conversation's model was unavailable, so another answered."],
  ['compacted-without-summary', 'No summary could be made, so the model no longer sees the earlier messages.'],
  ['hook-still-blocking', 'A hook kept objecting, and was overruled.'],
  [
    'prompt-truncated-by-server',
    "The server counted far fewer tokens than it was sent, so it may have dropped some. State the model's contextWindow.",
  ],
  ['attachment-refused', 'The model refused an attachment, and answered without it.'],
]);

/** A run's note in words, with its code. Those that are not bare codes explain themselves. */
export function explainNote(note: string): string {
  const meaning = MEANINGS.get(note);
  return meaning ? `${meaning} (${note})` : note;
}
