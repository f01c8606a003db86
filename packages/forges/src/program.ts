import { execFile } from 'node:child_process';

const TIMEOUT_MS = 10_000;

/** What one of the user's programs prints, or '' if it is missing or fails. */
export function outputOf(program: string, args: string[], env: NodeJS.ProcessEnv): Promise<string> {
  return new Promise((resolve) => {
    // Away from the project, whose files a relative PATH would find.
    execFile(program, args, { env, cwd: '/', timeout: TIMEOUT_MS }, (error, output) =>
      resolve(error ? '' : output.trim()),
    );
  });
}
