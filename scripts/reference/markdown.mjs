// The parts that the reference pages share. Biome lays the tables out afterwards.
export const code = (text) => `\`${text}\``;

/** Outside code, a description's `<name>` or `*` is text and not markup. */
export const prose = (text) => text.replace(/`[^`]*`|[<*]/g, (found) => (found.length > 1 ? found : `\\${found}`));

export function table(heads, rows) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return rows.length ? [heads, heads.map(() => '---'), ...rows].map(line).join('\n') : '';
}

/** A default that no schema can hold ends its description, as in commander's help: "How far (default: 300)". */
export function defaultAndMeaning(description, declared) {
  const [, meaning = description, stated = ''] = /^(.*) \(default: (.*)\)$/.exec(description) ?? [];
  const usual = String(declared ?? stated);
  return [
    /^\S+$/.test(usual) ? code(usual) : prose(usual),
    prose(meaning.replace(/^\w/, (letter) => letter.toUpperCase())),
  ];
}

export const list = (items) =>
  items
    .filter(Boolean)
    .map((item) => `- ${item}`)
    .join('\n');

/** A field or a flag, as "`name` (traits, default): Meaning". */
export function entry(name, description = '', declared = undefined, traits = []) {
  const [usual, meaning] = defaultAndMeaning(description, declared);
  const notes = [...traits, usual && `default: ${usual}`].filter(Boolean).join('; ');
  return `${code(name)}${notes && ` (${notes})`}${meaning && `: ${meaning}`}`;
}

export function page(title, parts) {
  const notice = '<!-- Written by `npm run docs` from the declarations in src/. Edit those, not this page. -->';
  return `${[`# ${title}`, notice, ...parts].flat(2).filter(Boolean).join('\n\n')}\n`;
}
