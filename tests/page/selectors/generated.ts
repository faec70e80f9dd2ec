/** Random pages, and random selectors in the same small vocabulary, so that many of them match. */
import fc from 'fast-check';

const pick = fc.constantFrom;
const text = (strings: TemplateStringsArray, ...parts: fc.Arbitrary<unknown>[]) =>
  fc.tuple(...parts).map((values) => String.raw({ raw: strings }, ...values));
const some = (part: fc.Arbitrary<string>, minLength: number, maxLength: number) =>
  fc.array(part, { minLength, maxLength, size: 'max' }).map((parts) => parts.join(''));
const rarely = (part: fc.Arbitrary<string>, odds = 3) =>
  fc.oneof({ arbitrary: pick(''), weight: odds }, { arbitrary: part, weight: 1 });

const STYLE = `<style>.star::after { content: "*" } .pre::before { content: "Go " attr(title); display: block }
  .icon::before { content: "x" / "Save" } .count::before { content: counter(c) "." }</style>`;
const word = pick('Save', 'Save', 'save all', ' Save\n  all ', 'Go', "it's", 'Sa&shy;ve', 'Go&nbsp;on', 'a > b', '12');
const id = pick('x', 'y', 'z');
const explicitRole = pick(
  ...'button link checkbox switch tab option listbox combobox heading row treeitem menu menuitem none presentation banner region alert textbox slider grid'.split(
    ' ',
  ),
  'bogus tab',
);
const attribute = fc.oneof(
  text` class="${pick('a', 'b', 'a b', 'star', 'pre', 'icon', 'count')}"`,
  text` class="${pick('a', 'star')}"`,
  text` role="${explicitRole}"`,
  text` ${pick('title', 'aria-label', 'data-testid', 'placeholder', 'alt')}="${word}"`,
  text` ${pick('id', 'id', 'aria-labelledby', 'aria-describedby', 'aria-owns')}="${id}"`,
  text` aria-${pick('checked', 'pressed', 'selected', 'expanded', 'disabled')}="${pick('true', 'false', 'mixed')}"`,
  pick(
    ' disabled',
    ' checked',
    ' tabindex="0"',
    ' aria-level="2"',
    ' open',
    ' style="display:contents"',
    ' style="display:inline-block"',
  ),
  rarely(
    pick(
      ' hidden',
      ' aria-hidden="true"',
      ' style="visibility:hidden"',
      ' style="visibility:visible"',
      ' style="height:0"',
      ' style="opacity:0"',
    ),
    1,
  ),
);
const attributes = some(attribute, 0, 2);

function content(depth: number): fc.Arbitrary<string> {
  const leaf = fc.oneof(
    word,
    word,
    text`<input type="${pick(...'text checkbox checkbox radio submit button image file search number range hidden date'.split(' '))}"${attributes}${rarely(pick(' value="Go"'))}>`,
    text`<${pick('img', 'img alt=""', 'br', 'hr')}${attributes}>`,
    text`<select${attributes}${rarely(pick(' multiple'))}><option${attributes}>${word}<optgroup label="Go"${attributes}><option>Save</select>`,
    text`<svg width="9" height="9"${attributes}>${rarely(text`<title>${word}</title>`, 1)}</svg>`,
    text`<textarea${attributes}>${word}</textarea>`,
    pick('<!-- Save -->', '<script>"Save"</script>', '<slot></slot>', '<progress value="1"></progress>'),
  );
  if (!depth) return some(leaf, 1, 2);
  const inner = content(depth - 1);
  const tag = pick(
    ...'div div span span b p button button a label label section header footer nav aside h1 h2 form em output article main'.split(
      ' ',
    ),
  );
  const element = fc.tuple(tag, attributes, inner, id).map(([name, own, html, target]) => {
    const extra = name === 'a' ? ' href="#"' : name === 'label' && target !== 'z' ? ` for="${target}"` : '';
    return `<${name}${own}${extra}>${html}</${name}>`;
  });
  const structure = fc.oneof(
    text`<ul${attributes}><li${attributes}>${inner}</li><li>${word}</li></ul>`,
    text`<table${attributes}>${rarely(text`<caption>${word}</caption>`)}<tr${attributes}><th>${word}${rarely(text`<td${attributes}>${inner}`, 1)}${rarely(pick('<tr><td>Go'), 1)}</table>`,
    text`<details${attributes}><summary${attributes}>${word}</summary>${inner}</details>`,
    text`<fieldset${attributes}><legend>${word}</legend>${inner}</fieldset>`,
    text`<div${attributes}><template shadowrootmode="open">${inner}${rarely(pick('<slot></slot>'), 1)}</template>${inner}</div>`,
  );
  return some(fc.oneof(leaf, element, element, element, structure), 1, 3);
}

export const page = text`<!doctype html><title>Save</title>${pick(STYLE)}<body>${some(content(3), 6, 6)}`;

const words = pick('Save', 'Save', 'save', 'Save all', 'Go', 'Go on', 'Save*', "it\\'s", 'a > b', 'av', '12');
const quoted = fc.oneof(text`"${words}"`, text`'${words}'`);
const pattern = pick('/save/i', '/^Save$/', '/^\\s*Save\\s+all/', '/\\d+/', '/[/G]o/g', '/./');
const simple = pick(
  ...'div div span b p button a label input li td section * * .a .b #x [title] [type=checkbox] :checked :disabled :first-child'.split(
    ' ',
  ),
  ':nth-child(2n + 1)',
  '[title="a > b"]',
  '[aria-label*=SAVE i]',
);

/** Playwright finds no child of `html` through `:scope`, where CSS does. */
const belowBody = simple.filter((each) => !/^\*|-child/.test(each));

function css(depth: number): fc.Arbitrary<string> {
  const own = [
    pick(':visible'),
    text`:${pick('has-text', 'text', 'text-is')}(${quoted})`,
    pick(':text-matches("^save", "i")', ':text-matches("\\\\d+")'),
  ];
  const inner = depth ? css(depth - 1) : undefined;
  const nested = inner
    ? [
        text`:${pick('not', 'is', 'where', 'has')}(${inner})`,
        text`:has(${pick('> ', '+ ', '~ ', ':scope > ')}${belowBody})`,
        text`:nth-match(${inner}, ${pick(1, 2, 3)})`,
      ]
    : [];
  const compound = text`${simple}${rarely(fc.oneof(...own, ...nested), 1)}`;
  return text`${rarely(text`${compound}${pick(' ', ' ', ' > ', '>', ' + ', ' ~ ', ', ')}`, 1)}${compound}`;
}

const name = fc.oneof(
  text`[${pick('name', 'name', 'name', 'description')}${pick('=', '=', '*=', '^=', '$=', '~=', '|=')}${quoted}${pick('', '', 'i', ' i', 's')}]`,
  text`[name=${fc.oneof(pattern, pick('Save', '""'))}]`,
);
const flag = pick('', '=true', '=false');
const role = fc.oneof(
  text`${fc.oneof(
    explicitRole.filter((each) => !each.includes(' ')),
    pick(
      ...'button button link textbox heading img cell row rowheader columnheader group list listitem table contentinfo navigation paragraph status'.split(
        ' ',
      ),
    ),
  )}${rarely(name, 1)}${rarely(text`[${pick('disabled', 'include-hidden')}${flag}]`)}`,
  text`${pick('checkbox', 'radio', 'switch')}[checked${fc.oneof(flag, pick('=mixed', '="mixed"'))}]`,
  text`${pick('button[pressed', 'button[expanded', 'option[selected', 'tab[selected')}${flag}]`,
  text`heading[level=${pick(1, 2)}]`,
);
const part = fc.oneof(
  css(1),
  css(2),
  text`${simple}:${pick('near', 'above', 'below', 'left-of', 'right-of')}(${simple}${rarely(pick(', 30'))})`,
  text`role=${role}`,
  text`role=${role}`,
  text`text=${fc.oneof(quoted, pattern, pick('Save', 'save  ALL', "it's", 'o'))}`,
  fc.oneof(
    quoted,
    text`id=${id}`,
    text`data-testid=${pick('Save', 'save all')}`,
    text`${pick('//', 'xpath=//', 'xpath=.//')}${pick('button', 'div[@class]', 'li[2]', '*[text()="Save"]')}`,
  ),
);
const step = fc.oneof(
  part,
  pick('nth=0', 'nth=1', 'nth=-1', 'visible=true', 'visible=false', '..', ':scope > b', '> span'),
);
const named = part.map((each) => (/^([\w-]+=|["']|\/\/)/.test(each) ? each : `css=${each}`));

export const selector = fc.oneof(
  { weight: 5, arbitrary: named },
  { weight: 4, arbitrary: text`${named} >> ${step}${rarely(text` >> ${step}`)}` },
  { weight: 1, arbitrary: text`*css=${css(0)} >> ${part}` },
);

/** A selector with one character lost, as by a slip of the hand. */
export const damaged = fc.tuple(selector, fc.nat()).map(([source, at]) => {
  const marks = [...source.matchAll(/[()[\]]/g)];
  const index = marks[at % marks.length]?.index ?? source.length;
  return source.slice(0, index) + source.slice(index + 1);
});

/** The engines that Playwright offers as methods, each as ours and as that method's call. */
export const byMethod = fc
  .tuple(
    pick(
      ['label', 'getByLabel'],
      ['placeholder', 'getByPlaceholder'],
      ['alt', 'getByAltText'],
      ['title', 'getByTitle'],
    ),
    pick('Save', 'save', 'Go', 'av'),
    fc.boolean(),
  )
  .map(([[engine, method], value, exact]) => ({
    ours: `${engine}=${exact ? `"${value}"` : value}`,
    method,
    value,
    exact,
  }));
