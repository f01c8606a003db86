import type { Attachment } from '@cadre/protocol';
import { useMutation } from '@tanstack/react-query';
import { FileText, Paperclip, X } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { sum } from '../lib/lists.ts';
import { useStore } from '../lib/store.ts';
import { IconButton } from '../ui/button.tsx';
import { draftOf } from './draft.ts';

const MOST_FILES = 20;
/** In base64, with room for the text, this fits the 32 MB that the server accepts. */
const MOST_MEGABYTES = 20;

export function readAttachment(file: File): Promise<Attachment> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onerror = () => reject(new Error(`${file.name} could not be read. Attach files, not folders.`));
    reader.onload = () => {
      const data = String(reader.result).split(',')[1] ?? '';
      resolve({ name: file.name, mediaType: file.type || 'application/octet-stream', data });
    };
    reader.readAsDataURL(file);
  });
}

async function readAttachments(files: File[], beside: Attachment[]): Promise<Attachment[]> {
  const bytes = sum(files, ({ size }) => size) + sum(beside, ({ data }) => data.length * 0.75);
  if (files.length + beside.length > MOST_FILES || bytes > MOST_MEGABYTES * 2 ** 20) {
    throw new Error(
      `A message holds at most ${MOST_FILES} files and ${MOST_MEGABYTES} MB. Attach fewer or smaller ones.`,
    );
  }
  return Promise.all(files.map(readAttachment));
}

/** Adds files to a draft. */
export function useAttach(draftId: string): (files: File[]) => void {
  const { attachments } = draftOf(draftId);
  return useMutation({
    mutationFn: (files: File[]) => readAttachments(files, attachments.get()),
    onSuccess: (added) => attachments.set([...attachments.get(), ...added]),
  }).mutate;
}

export function isImage({ mediaType }: Attachment): boolean {
  return /^image\/(png|jpeg|gif|webp)$/.test(mediaType);
}

export function AttachmentPreview({ attachment, className }: { attachment: Attachment; className: string }): ReactNode {
  const { name, mediaType, data } = attachment;
  if (isImage(attachment)) {
    return <img src={`data:${mediaType};base64,${data}`} alt={name} className={`rounded-lg border ${className}`} />;
  }
  return (
    <span className="card flex h-8 max-w-56 items-center gap-1.5 px-2">
      <FileText className="text-muted" />
      <span className="truncate">{name}</span>
    </span>
  );
}

export function Attached({ draftId }: { draftId: string }): ReactNode {
  const draft = draftOf(draftId);
  const attachments = useStore(draft.attachments);
  return (
    <div className="flex flex-wrap gap-2 px-3 pt-3 empty:hidden">
      {attachments.map((attachment, position) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: pasted images all have the same name
        <div key={position} className="flex items-start">
          <AttachmentPreview attachment={attachment} className="h-14" />
          <IconButton
            label={`Remove ${attachment.name}`}
            icon={X}
            onClick={() => draft.attachments.set(attachments.toSpliced(position, 1))}
          />
        </div>
      ))}
    </div>
  );
}

export function AttachButton({ draftId }: { draftId: string }): ReactNode {
  const picker = useRef<HTMLInputElement>(null);
  const attach = useAttach(draftId);
  return (
    <>
      <IconButton label="Attach files" icon={Paperclip} onClick={() => picker.current?.click()} />
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          attach([...(target.files ?? [])]);
          target.value = '';
        }}
      />
    </>
  );
}
