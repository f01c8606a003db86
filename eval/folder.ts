import { exec } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const COMMAND_TIMEOUT_MS = 600_000;

/** Done in this order. */
export interface Work {
  files?: Record<string, string>;
  edits?: [path: string, oldText: string, newText: string][];
  command?: string;
}

/** A folder, and the environment of the commands that run there. */
export class Folder {
  constructor(
    readonly path: string,
    readonly env: NodeJS.ProcessEnv,
  ) {
    mkdirSync(path, { recursive: true });
  }

  read(file: string): string {
    return readFileSync(join(this.path, file), 'utf8');
  }

  write(file: string, content: string | Buffer): void {
    mkdirSync(dirname(join(this.path, file)), { recursive: true });
    writeFileSync(join(this.path, file), content);
  }

  /** Gives what a shell line printed, and throws that if it fails. */
  run(line: string, input = ''): Promise<string> {
    const options = { cwd: this.path, env: this.env, timeout: COMMAND_TIMEOUT_MS, maxBuffer: 2 ** 26 };
    return new Promise((resolve, reject) => {
      const { stdin } = exec(line, options, (error, stdout) =>
        error ? reject(new Error(`${error.message}\n${stdout}`)) : resolve(stdout),
      );
      // A command need not read its input.
      stdin?.on('error', () => {}).end(input);
    });
  }

  async apply({ files = {}, edits = [], command }: Work = {}): Promise<void> {
    for (const [file, content] of Object.entries(files)) this.write(file, content);
    for (const [file, oldText, newText] of edits) {
      const pieces = this.read(file).split(oldText);
      if (pieces.length !== 2) throw new Error(`${file} has ${pieces.length - 1} places that say: ${oldText}`);
      this.write(file, pieces.join(newText));
    }
    if (command) await this.run(command);
  }
}
