import { common, createLowlight } from 'lowlight';
import { memo, type ReactNode } from 'react';

const lowlight = createLowlight(common);
const LONGEST = 20_000;

type Token = ReturnType<typeof lowlight.highlight>['children'][number];

function draw(token: Token, position: number): ReactNode {
  if (token.type !== 'element') return token.type === 'text' ? token.value : null;
  return (
    <span key={position} className={(token.properties.className as string[]).join(' ')}>
      {token.children.map(draw)}
    </span>
  );
}

/** `language` is a name or a file's extension. */
export const Highlighted = memo(({ text, language }: { text: string; language: string }): ReactNode => {
  if (text.length > LONGEST || !lowlight.registered(language)) return text;
  return lowlight.highlight(language, text).children.map(draw);
});
