import { hash } from 'node:crypto';
import type { Attachment } from '@cadre/protocol';
import type { Findings } from '../models/findings.ts';
import type { Reason } from '../parts.ts';

const MOST_KEPT = 500;
const LIFE_MS = 90 * 86_400_000;

type Refusal = [digest: string, reason: Reason];

const digests = new WeakMap<Attachment, string>();

function digestOf(file: Attachment): string {
  const digest = digests.get(file) ?? hash('sha256', file.data, 'base64url');
  digests.set(file, digest);
  return digest;
}

/** The files that one model has refused, known by their content, so that no later run uploads them again. */
export class Refusals {
  readonly #findings: Findings;
  readonly #subject: unknown;
  readonly #reasons: Map<string, Reason>;

  static async of(model: unknown, findings: Findings): Promise<Refusals> {
    const subject = ['refusals', model];
    return new Refusals(findings, subject, await findings.read<Refusal[]>(subject, LIFE_MS));
  }

  private constructor(findings: Findings, subject: unknown, kept: Refusal[] | undefined) {
    this.#findings = findings;
    this.#subject = subject;
    this.#reasons = new Map(kept);
  }

  reasonFor(file: Attachment): Reason | undefined {
    return this.#reasons.size > 0 ? this.#reasons.get(digestOf(file)) : undefined;
  }

  /** With no reason, the file has been taken. */
  async record(verdicts: [Attachment, Reason | undefined][]): Promise<void> {
    const news = verdicts.filter(([file, reason]) => this.reasonFor(file) !== reason);
    for (const [file, reason] of news) {
      if (reason) this.#reasons.set(digestOf(file), reason);
      else this.#reasons.delete(digestOf(file));
    }
    if (news.length > 0) await this.#findings.keep(this.#subject, [...this.#reasons].slice(-MOST_KEPT));
  }
}
