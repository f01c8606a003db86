import type { Approval, Question } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { useKept } from '../lib/kept.ts';
import { Actions, Button } from '../ui/button.tsx';
import { Form, TextArea } from '../ui/form.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { keyOf, useAnswer } from './answer.ts';

interface AskedQuestionProps {
  approval: Approval;
  question: Extract<Question, { kind: 'question' }>;
}

export function AskedQuestion({ approval, question: { question, options } }: AskedQuestionProps): ReactNode {
  const { answer, disabled } = useAnswer(approval);
  const [text, setText] = useKept(keyOf(approval), '');
  return (
    <div className="space-y-3">
      <Markdown text={question} />
      <div className="flex flex-wrap gap-2 empty:hidden">
        {[...new Set(options)].map((option) => (
          <Button
            key={option}
            disabled={disabled}
            className="h-auto! min-h-8 max-w-full py-1 text-left wrap-anywhere whitespace-normal!"
            onClick={() => answer({ decision: 'once', text: option })}
          >
            {option}
          </Button>
        ))}
      </div>
      <Form onSubmit={() => text.trim() && !disabled && answer({ decision: 'once', text: text.trim() })}>
        <TextArea
          label={options.length > 0 ? 'Another answer' : 'Your answer'}
          rows={2}
          value={text}
          onChange={({ target }) => setText(target.value)}
          onKeyDown={(event) => {
            if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            event.currentTarget.form?.requestSubmit();
          }}
        />
        <Actions>
          <Button type="submit" look="primary" disabled={disabled || !text.trim()}>
            Answer
          </Button>
          <Button disabled={disabled} onClick={() => answer({ decision: 'deny' })}>
            You decide
          </Button>
        </Actions>
      </Form>
    </div>
  );
}
