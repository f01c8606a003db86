import { CadreError } from '@cadre/protocol';

/** As the API has it. */
export const MAX_CHARACTERS = 1_000_000;

export function requireSendable(text: string): void {
  if (text.length <= MAX_CHARACTERS) return;
  throw new CadreError(
    'invalid-input',
    `The message is over ${MAX_CHARACTERS.toLocaleString('en')} characters. Save it as a file in the project and name that: the colleague then reads the parts that it needs.`,
  );
}

/** Stops at the limit, since the input may have no end. */
export async function readMessage(input: NodeJS.ReadStream): Promise<string> {
  let text = '';
  for await (const chunk of input.setEncoding('utf8')) {
    text += chunk;
    requireSendable(text);
  }
  return text.replace(/^\uFEFF/, '');
}
