import { strToU8, zipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { read, startHarness, WIRES } from '../testing/harness.ts';

const image = (name, size = 0) => ({ name, mediaType: 'image/png', data: btoa(name.padEnd(size)) });
const pdf = (name) => ({ ...image(name), mediaType: 'application/pdf' });
const seen = ({ media }) => media.map((data) => atob(data).trim());
const refusal = (message, status = 400) => ({ status, error: { message } });
const NOTED = ['attachment-refused'];

/** A model that always reads a file, unless `refuse` objects to the request. `look` answers its call with files. */
async function start(wire, refuse = () => false, ...attached) {
  const harness = await startHarness((call) => refuse(call) || { ...read('a'), thinking: 'Hm.' });
  const chat = harness.talk('Go.', attached);
  await chat.step(wire);
  const look = (...attachments) => chat.answer({ attachments }).step(wire);
  return { ...harness, chat, look, last: () => harness.requests.at(-1) };
}

describe.each(WIRES)('on the wire of %s', (wire) => {
  it('shows the images and PDFs of several results, a failed one too, before any message', async () => {
    const { talk, requests } = await startHarness([{ calls: ['a', 'b', 'c', 'd'].flatMap((p) => read(p).calls) }]);
    const chat = talk();
    await chat.step(wire);
    const [large, failed] = [{ attachments: [image('one', 1e6)] }, { isError: true, attachments: [image('two')] }];
    chat.answer(large, {}, { attachments: [pdf('paper')] }, failed).say('Mail.', [image('mine')]);
    const { notes } = await chat.step(wire);
    const hasPdfs = wire !== 'local';
    expect(seen(requests[1])).toEqual(['one', ...(hasPdfs ? ['paper'] : []), 'two', 'mine']);
    expect(notes).toEqual(hasPdfs ? undefined : NOTED);
    expect(requests[1].results[2].includes('"paper" is of a kind that cannot be shown')).toBe(!hasPdfs);
    expect(requests[1].latest.match(/(?<=Part of tool result )\d/g)).toEqual(
      { ant: ['4'], oai: null, local: ['1', '4'] }[wire],
    );
  });

  it('does without only the file that is refused, and is refused it once, restarts included', async () => {
    const { chat, look, last, requests } = await start(
      wire,
      (call) => seen(call).includes('bad') && refusal('Could not process image'),
    );
    await look(image('old'));
    expect((await look(image('bad'), image('good'))).notes).toEqual(NOTED);
    expect(last().results[0]).toContain('"bad" cannot be shown to you');
    await chat.restart();
    expect((await look(image('new'))).notes).toBeUndefined();
    expect([seen(last()), requests.length]).toEqual([['old', 'good', 'new'], 5]);
  });

  it("sheds old screenshots seldom, keeps the user's image, and sends the same after a restart", async () => {
    const { chat, look, last, requests } = await start(wire, undefined, image('design'));
    for (let shot = 1; shot <= 32; shot += 1) expect((await look(image(`${shot}`))).notes).toBeUndefined();
    await chat.restart();
    await look();
    const rewrites = requests.slice(1).filter(({ turns }, index) => {
      const before = requests[index].turns;
      return JSON.stringify(turns.slice(0, before.length)) !== JSON.stringify(before);
    });
    expect(rewrites.map(({ step }) => step)).toEqual([20, 31]);
    expect(seen(last()).join()).toBe('design,23,24,25,26,27,28,29,30,31,32');
    expect(last().text).toContain('"22" is left out');
  });
});

it.each([
  [500, 'image input is not supported - hint: you may need to provide the mmproj'],
  [404, 'No endpoints found that support image input'],
  [400, 'unknown variant `image_url`, expected `text`'],
  [400, 'messages[3].content must be a string'],
])('asks a model that takes no images only once: %i %s', async (status, message) => {
  const { look, last, requests } = await start('local', ({ media }) => media.length && refusal(message, status));
  for (const name of ['a', 'b']) expect((await look(image(name))).notes).toEqual(NOTED);
  expect(last().results[0]).toContain('"b" is of a kind that cannot be shown');
  expect(requests).toHaveLength(4);
});

it.each([
  [400, 'At most 3 image(s) may be provided in one request'],
  [413, 'Request Entity Too Large'],
])("learns a server's smaller limit, and still shows the newest: %i %s", async (status, message) => {
  const { look, last, requests } = await start('local', ({ media }) => media.length > 3 && refusal(message, status));
  for (const name of 'abcdefgh') {
    await look(image(name, 3000));
    expect(seen(last()).at(-1)).toBe(name);
  }
  expect(requests).toHaveLength(10);
});

it('survives a refusal that gives no reason, and loses no image to one that has another cause', async () => {
  let isBroken = true;
  const { chat, look, last } = await start(
    'local',
    (call) => ((isBroken && call.step) || seen(call).includes('bad')) && refusal('Bad request'),
  );
  await expect(look(image('good'))).rejects.toThrow('Bad request');
  isBroken = false;
  await chat.step('local');
  expect((await look(image('bad'))).notes).toEqual(NOTED);
  expect(seen(last())).toEqual(['good']);
});

const file = (name, bytes, mediaType = 'application/octet-stream') => ({
  name,
  mediaType,
  data: Buffer.from(bytes).toString('base64'),
});
const PDF = `%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length 42>> stream
BT /F 12 Tf 9 700 Td (Quinces ripen) Tj ET
endstream endobj
trailer <</Root 1 0 R>>`;

it('gives a model the text of documents and of any encoding, and tells the user what it did not get', async () => {
  const paragraph = (text) => `<w:p><w:r><w:t>${text}</w:t><w:delText>Gone</w:delText></w:r></w:p>`;
  const row = `<w:tr><w:tc>${paragraph('Fig')}</w:tc><w:tc>${paragraph('2')}</w:tc></w:tr>`;
  const word = zipSync({ 'word/document.xml': strToU8(`<w:body>${paragraph('Tea &amp; café')}${row}</w:body>`) });
  const { talk, requests } = await startHarness([]);
  const { notes } = await talk('Read.', [
    file('a.pdf', PDF, 'application/pdf'),
    file('b.docx', word),
    file('c.csv', Buffer.from('name;price\nMüller, crème;5 \x80\n', 'latin1')),
    file('d.txt', Buffer.from('\ufeffПривет', 'utf16le')),
    file('e.xlsx', zipSync({ 'xl/workbook.xml': strToU8('<a/>') })),
    file('f.docx', word.subarray(0, 40)),
    file('g.log', 'line\n'.repeat(4e6)),
  ]).step('local');
  for (const text of [
    'Quinces ripen',
    'Tea & café\nFig\t2\n',
    'Müller, crème;5 €',
    'Привет',
    '"e.xlsx" is of a kind',
    'Cut here',
  ])
    expect(requests[0].text).toContain(text);
  expect(requests[0].text.length).toBeLessThan(410_000);
  expect(notes.join('\n')).toMatch(
    /^.*only the text of "a.pdf".*\nNo text.*"e.xlsx".*\nNo text.*"f.docx".*\n"g.log" is too long.*$/,
  );
});

it('cuts a text down until a server takes it, and sends the text of a PDF that is refused', async () => {
  const tooLarge = ({ text }) => text.length > 30_000 && refusal('Request Entity Too Large', 413);
  const { look, last, requests } = await start(
    'ant',
    (call) => tooLarge(call) || (call.media.length && refusal('Bad PDF')),
    file('big.csv', 'a,b\n'.repeat(20_000)),
  );
  await look(file('a.pdf', PDF, 'application/pdf'));
  expect([last().results[0], requests.length]).toEqual([expect.stringContaining('Quinces ripen'), 5]);
});
