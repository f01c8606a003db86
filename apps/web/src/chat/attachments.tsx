import type { Attachment } from '@cadre/protocol';
import { useMutation } from '@tanstack/react-query';
import { FileText } from 'lucide-react';
import type { ReactNode } from 'react';
import { sum } from '../lib/lists.ts';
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

/** Adds files to a conversation's draft. */
export function useAttach(conversationId: string): (files: File[]) => void {
  const { attachments } = draftOf(conversationId);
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
