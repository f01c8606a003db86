/**
 * The JSON of a list that only grows, with each item encoded once. Left to an SDK, encoding a long history anew for
 * every call doubles the CPU time of a whole run.
 */
export class EncodedList {
  private buffer = Buffer.alloc(0);
  private length = 0;
  private count = 0;

  /** The bytes of `{ ...fields, [name]: [...before, ...items, ...after] }`. `after` is not empty. */
  within(fields: object, name: string, [before, items, after]: [object[], object[], object[]]): Buffer[] {
    for (const item of items.slice(this.count)) this.append(`${JSON.stringify(item)},`);
    this.count = items.length;
    const head = JSON.stringify({ ...fields, [name]: before }).slice(0, -']}'.length);
    return [
      Buffer.from(before.length > 0 ? `${head},` : head),
      this.buffer.subarray(0, this.length),
      Buffer.from(`${JSON.stringify(after).slice('['.length)}}`),
    ];
  }

  private append(json: string): void {
    const needed = this.length + Buffer.byteLength(json);
    if (needed > this.buffer.length) {
      const grown = Buffer.allocUnsafeSlow(Math.ceil(needed * 1.5));
      this.buffer.copy(grown, 0, 0, this.length);
      this.buffer = grown;
    }
    this.length += this.buffer.write(json, this.length);
  }
}
