import { CadreError } from '@cadre/protocol';

const CAUSES: Record<string, string> = {
  ENOENT: 'does not exist. Use glob to find the right path.',
  ENOTDIR: 'does not exist: it goes through a file, or a folder that was deleted. Check the path.',
  ELOOP: 'is a loop of symbolic links. Name the real file.',
  ENAMETOOLONG: 'is too long a name. Use a shorter one.',
  EACCES: 'is closed to this user (permission denied). Use another file, or tell the user.',
  EROFS: 'is on a read-only file system. Tell the user.',
  ENOSPC: 'could not be written: the disk is full. Tell the user.',
  ERR_INVALID_ARG_VALUE: 'is not a valid path. Remove the null character.',
};

export function refusal(message: string): CadreError {
  return new CadreError('invalid-input', message);
}

/** Runs a file operation, and words its usual failures for a model. */
export function explained<T>(path: string, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ''];
    throw cause ? refusal(`${path.slice(0, 300)} ${cause}`) : error;
  }
}
