/** Generates pages of nested boxes. Each word is `█w12█`: the blocks fill the line's height, so a sliver still paints. */

const RULES = [
  // Position
  'position:absolute',
  'position:absolute;top:30px;left:20px',
  'position:absolute;bottom:100%',
  'position:absolute;left:-9999px',
  'position:absolute;top:-9999px',
  'position:fixed;top:TOP;left:LEFT',
  'position:fixed;top:100%',
  'position:fixed;left:100%',
  'position:relative',
  'position:relative;left:-120px',
  'position:relative;top:70px',
  'position:sticky;top:0',
  'float:right',
  'margin-top:-50px',
  'margin-left:-200px',
  'margin-left:200px',
  'padding-top:60px',
  'text-indent:-9999px',
  'text-indent:200px',
  // Size and overflow
  'height:0',
  'width:0',
  'overflow:hidden',
  'overflow:hidden;height:0',
  'overflow:hidden;height:0;border:2px solid',
  'overflow:hidden;width:0',
  'overflow:hidden;height:30px',
  'overflow:hidden;height:50px;width:100px;position:relative',
  'overflow:hidden;width:100px;display:flex',
  'overflow:hidden;width:1px;height:1px;position:absolute',
  'overflow:clip;height:30px',
  'overflow:clip;height:20px;overflow-clip-margin:40px',
  'overflow-x:clip;width:60px;height:10px',
  'overflow-y:clip;height:30px;width:10px',
  'overflow:auto;height:50px',
  'overflow:auto;height:0',
  'overflow:auto;height:60px;width:120px;position:relative',
  'overflow:hidden auto;height:60px;width:100px;display:flex',
  'overflow:auto;height:60px;display:flex;flex-direction:column-reverse',
  // Transforms
  'transform:translateX(-100%)',
  'transform:translateY(100%)',
  'transform:translateZ(0)',
  'transform:scale(0)',
  'transform:scaleY(0)',
  'transform:scale(.75)',
  'transform:scaleX(-1)',
  'translate:100px',
  'scale:0',
  'rotate:90deg;width:120px',
  'rotate:180deg',
  'zoom:1.25',
  'will-change:transform',
  'transform:rotateY(180deg);backface-visibility:hidden',
  // Containment
  'contain:paint',
  'contain:paint;height:30px',
  'contain:strict',
  'contain:layout',
  'contain:size',
  'container-type:inline-size',
  'content-visibility:hidden',
  'content-visibility:auto;height:30px',
  // Display
  'display:none',
  'display:contents',
  'display:contents;opacity:0;overflow:hidden',
  'display:inline',
  'display:inline;overflow:hidden',
  'display:inline-block',
  'display:flex',
  'display:flex;flex-direction:row-reverse;width:100px',
  'display:grid;grid-template-rows:0fr',
  'display:table',
  'columns:2',
  'writing-mode:vertical-rl;height:100px',
  'writing-mode:vertical-lr;height:100px;width:30px;overflow:hidden',
  'direction:rtl',
  // Paint
  'visibility:hidden',
  'visibility:visible',
  'opacity:0',
  'filter:opacity(0)',
  'filter:blur(0)',
  'font-size:0',
  'font-size:20px',
  'color:transparent',
  'color:black',
  '-webkit-text-fill-color:transparent',
  'clip-path:inset(50%)',
  'clip-path:inset(0)',
  'clip-path:inset(0 0 calc(100% - 24px))',
  'clip-path:inset(0 100% 0 0)',
  'clip-path:circle(0)',
  'clip-path:polygon(0 0,0 0,0 0)',
  'clip-path:polygon(0 40px,100% 40px,100% 100%,0 100%)',
  'position:absolute;clip:rect(0,0,0,0)',
  'position:absolute;clip:rect(auto,auto,30px,auto)',
  'mask:linear-gradient(transparent,transparent)',
  'mask:linear-gradient(black,black);height:30px',
];

const STYLE = `body { margin: 0; font: 20px/24px monospace; white-space: nowrap } * { scrollbar-width: none }
  .cell { float: left; width: 260px; height: 180px; padding: 30px } .drawn::before { content: attr(data-word) }
  dialog, [popover] { background: none; border: 0; padding: 0; margin: 0; inset: 200px auto auto 300px } ::backdrop { background: none }
  iframe { border: 0; display: block } button { all: unset } td, th, p, h2, ul { padding: 0; margin: 0; font: inherit }`;

const CELLS = 12;
/** Enough elements for a walk to share styles, and enough text to fill a default view. */
const FILLER = `<div style="clear:both">${'<div><b>filler</b></div>'.repeat(420)}</div>`;

export interface Page {
  html: string;
  /** The markup of each layout, with its rules, by the number of each word in it. */
  layoutOf: Map<number, string>;
  layouts: number;
  /** Whether a word's layout lies outside `main`. */
  isFar(word: number): boolean;
}

type Markup = (word: () => string) => string;

class Generator {
  readonly rules: string[] = [];
  #state: number;

  constructor(seed: number) {
    this.#state = seed;
  }

  below(limit: number): number {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) % limit;
  }

  rule(): string {
    return RULES[this.below(RULES.length)]
      .replace('TOP', `${this.below(680)}px`)
      .replace('LEFT', `${this.below(1150)}px`);
  }

  /** @param isStyled whether the page's style sheet reaches it */
  box(depth: number, isStyled = true): Markup {
    const rule = this.below(6) ? this.rule() : '';
    const dress = isStyled && this.below(3) ? `class="r${this.rules.push(rule) - 1}"` : `style="${rule}"`;
    const kind = this.below(32);
    const isFrame = kind === 0 && isStyled;
    const parts = [this.#leaf(isStyled && !isFrame)];
    for (let count = depth && 1 + this.below(2); count > 0; count--)
      parts.splice(this.below(2) * parts.length, 0, this.box(depth - 1, isStyled && !isFrame && kind !== 1));
    const inside: Markup = (word) => parts.map((part) => part(word)).join('');
    const shadow = (html: string) => `<template shadowrootmode="open"><style>${STYLE}</style>${html}</template>`;
    const around = this.rule();
    const kinds: Markup[] = [
      (word) => {
        if (!isFrame) return `<div ${dress}>${inside(word)}</div>`;
        const html = `<!doctype html><style>${STYLE}</style>${inside(word)}`.replaceAll('"', '&quot;');
        return `<iframe width="200" height="100" srcdoc="${html}"></iframe>`;
      },
      (word) => `<div ${dress}>${shadow(inside(word))}</div>`,
      (word) => `<div ${dress}>${shadow(`<div style="${around}"><slot></slot></div>`)}${inside(word)}</div>`,
      (word) => `<table><tr><td ${dress}>${inside(word)}<td>${word()}</table>`,
      (word) => `<table><tr ${dress}><td>${inside(word)}</table>`,
      (word) => `<nav ${dress}>${inside(word)}</nav>`,
      (word) => `<div role="alert" ${dress}>${inside(word)}</div>`,
      (word) => `<div role="status" ${dress}>${inside(word)}</div>`,
      (word) => `<article aria-label="Story" ${dress}>${inside(word)}</article>`,
      (word) => `<ul><li ${dress}>${inside(word)}</ul>`,
      (word) => `<details ${dress}><summary>More</summary>${inside(word)}</details>`,
      (word) => `<div popover="manual" data-open ${dress}>${inside(word)}</div>`,
      (word) => `<div aria-hidden="true" ${dress}>${inside(word)}</div>`,
      (word) =>
        `<svg width="200" height="80"><foreignObject width="200" height="80"><div ${dress}>${inside(word)}</div></foreignObject></svg>`,
      (word) => `<span ${dress}>${inside(word)}</span>`,
    ];
    return kinds[kind] ?? ((word) => `<div ${dress}>${inside(word)}</div>`);
  }

  #leaf(isStyled: boolean): Markup {
    const y = [22, 90][this.below(2)];
    const leaves: Markup[] = [
      (word) => `<b>${word()}</b>`,
      (word) => `<p>${word()}</p>`,
      (word) => (isStyled ? `<span class="drawn" data-word="${word()}"></span>` : word()),
      (word) => `<button>${word()}</button>`,
      (word) => `<svg width="100" height="30"><text y="${y}">${word()}</text></svg>`,
      (word) => `<canvas width="10" height="10">${word()}</canvas>`,
    ];
    return leaves[this.below(12)] ?? ((word) => word());
  }
}

/**
 * Twelve layouts that fill the viewport. A long page is scrolled to them and has two more far away. Its layouts come
 * in pairs, which only a rule on the second one's place tells apart.
 */
export function generatePage(seed: number, isLong: boolean): Page {
  const generator = new Generator(seed);
  const layoutOf = new Map<number, string>();
  const extra: string[] = [];
  let words = 0;
  const cell = (markup: Markup, pair = '', note = ''): string => {
    const first = words;
    const html = `<div class="cell ${pair}">${markup(() => `█w${words++}█`)}</div>`;
    const shown = html
      .replace(/class="r(\d+)"/g, (_, rule) => `class="{${generator.rules[rule]}}"`)
      .replaceAll(STYLE, '');
    for (let word = first; word < words; word++) layoutOf.set(word, shown + note);
    return html;
  };
  const cells = Array.from({ length: isLong ? CELLS / 2 : CELLS }, (_, index) => {
    const markup = generator.box(2);
    if (!isLong) return cell(markup);
    extra.push(`.p${index} + .p${index} > div { ${generator.rule()} }`);
    return cell(markup, `p${index}`) + cell(markup, `p${index}`, extra.at(-1));
  });
  const grid = `<main style="display:flow-root;width:1280px">${cells.join('')}</main>`;
  const near = words;
  const far = () => `<div style="display:flow-root">${cell(generator.box(2))}</div>`;
  const body = isLong ? FILLER + far() + FILLER + grid + FILLER + far() + FILLER : grid;
  const sheet = generator.rules.map((rule, index) => `.r${index} { ${rule} }`).join('\n');
  const start = `<script>for (const each of document.querySelectorAll('[data-open]')) each.showPopover();
    scrollTo(0, document.querySelector('main').offsetTop)</script>`;
  const html = `<style>${STYLE}${sheet}${extra.join('')}</style>${body}${start}`;
  return { html, layoutOf, layouts: isLong ? CELLS + 2 : CELLS, isFar: (word) => word >= near };
}
