import { expect, test } from 'vitest';
import { domDifferences } from '../../src/capsule/compare/dom-difference.js';
import { parseLivePattern } from '../../src/capsule/replay/live-patterns.js';

const page = (body: string) => `<!DOCTYPE html><html><head></head><body>${body}</body></html>`;

test.each([
  ['<ul id="a"><li>1</li><li>X</li></ul>', '2', 'The text of ul#a > li:nth-of-type(2) differs.'],
  ['<br><img alt="a > b"><p class="note big">X</p>', '', 'The text of body > p.note differs.'],
  ['<script>a<b; "<p>"</script><p title="X">1</p>', 'Y', 'The attributes (title) of body > p differ.'],
  ['<p>aX</p>', 'X ', 'The white space in body > p differs.'],
  ['<div>X</div>', '<b>1</b>', 'The content of body > div differs.'],
  [
    '<x-a><template shadowrootmode="open"><i>X</i></template></x-a>',
    'Y',
    'The text of body > x-a > ::shadow > i differs.',
  ],
])('in %s, the element is named', (body, changed, details) => {
  expect(domDifferences(page(body), page(body.replace('X', changed)))).toMatchObject([{ details }]);
});

test('an element that has gone is told, and not the white space that closed up', () => {
  expect(domDifferences(page('<p>\n<b>1</b> <i>2</i></p>'), page('<p>\n <i>2</i></p>'))).toMatchObject([
    { expected: expect.stringMatching(/^<b>1/), actual: expect.stringMatching(/^<i>2/) },
  ]);
});

test('missing content is quoted only as far as the end of its element', () => {
  const list = (items: string) => page(`<ul>${items}</ul><p>After</p>`);
  const items = '<li>1<br></li><li><ul></ul></li>';
  expect(domDifferences(list(items), list(''))).toMatchObject([{ expected: items, actual: '' }]);
});

test('a difference in a frame names the frame', () => {
  const framed = (text: string) => `${page('<iframe></iframe>')}\n<!-- frame 0 -->\n${page(`<p>${text}</p>`)}`;
  expect(domDifferences(framed('a'), framed('b'))).toEqual([
    { details: 'The text of body > p differs in frame 0.', expected: 'a', actual: 'b' },
  ]);
});

test('the end of a 2 MB document is found, and told briefly', () => {
  const long = (end: string) => page(`${'<p class="row">row</p>'.repeat(100_000)}<p>${'x'.repeat(5000)}${end}</p>`);
  const tail = `…${'x'.repeat(60)}`;
  expect(domDifferences(long('a'), long('b'))).toEqual([
    { details: 'The text of body > p:nth-of-type(100001) differs.', expected: `${tail}a`, actual: `${tail}b` },
  ]);
});

test.each([
  ['http://localhost:3000', 'http://localhost:3000/app.js', true],
  ['http://localhost:3000', 'http://localhost:30001/', false],
  ['*/assets/*.js', 'http://localhost/assets/a.js?v=2', true],
  ['*://localhost:3000/', 'http://localhost:3000/', true],
  ['*://localhost:3000/', 'http://localhost:3000/api', false],
])('the live pattern %s, on %s, gives %s', (pattern, url, matches) => {
  expect(parseLivePattern(pattern).matches(url)).toBe(matches);
});

test('the place of a style attribute is no difference', () => {
  expect(domDifferences('<p style="top: 0" class="a" id="b"></p>', '<p class="a" style="top: 0" id="b"></p>')).toEqual(
    [],
  );
});

test("the order of a style's declarations is no difference, and their values are", () => {
  const styled = (style: string) => `<p style="${style}"></p>`;
  expect(domDifferences(styled('top: 0px; left: 1px;'), styled('left: 1px; top: 0px;'))).toEqual([]);
  expect(domDifferences(styled('top: 0px; left: 1px;'), styled('left: 0px; top: 1px;'))).toHaveLength(1);
});
