/** One protobuf message: the values of each field, by its number. */
function decode(bytes: Buffer = Buffer.alloc(0)) {
  const fields: Record<number, Buffer[]> = {};
  let at = 0;
  const varint = () => {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = bytes[at++] ?? 0;
      value += (byte % 128) * scale;
      if (byte < 128) return value;
    }
  };
  const take = (length: number) => {
    at += length;
    return bytes.subarray(at - length, at);
  };
  const readers = { 0: () => Buffer.from([varint()]), 1: () => take(8), 2: () => take(varint()), 5: () => take(4) };
  while (at < bytes.length) {
    const tag = varint();
    fields[tag >> 3] = [...(fields[tag >> 3] ?? []), readers[(tag % 8) as keyof typeof readers]()];
  }
  return (field: number) => fields[field] ?? [];
}

/** The spans of an OTLP export, by the field numbers of its trace.proto. */
export function spansIn(body: Buffer) {
  const scopes = decode(body)(1).flatMap((resource) => decode(resource)(2));
  return scopes
    .flatMap((scope) => decode(scope)(2).map((span) => decode(span)))
    .map((field) => ({
      traceId: field(1)[0].toString('hex'),
      spanId: field(2)[0].toString('hex'),
      parentId: field(4)[0]?.toString('hex'),
      name: String(field(5)),
      start: field(7)[0].readBigUInt64LE(),
      end: field(8)[0].readBigUInt64LE(),
      attributes: field(9).map((attribute) => String(decode(attribute)(1))),
      failed: decode(field(15)[0])(3)[0]?.[0] === 2,
    }));
}
