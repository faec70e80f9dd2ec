import type { JSX } from 'preact';
import type { SavedEntry, SavedKind, SavedList, SavedOverview } from '../../protocol/saved-work/saved.js';
import { useTitle } from '../app/title.js';
import { Mark, when } from '../controls.js';
import { Answer } from './answer.js';
import { StandingBadge } from './diff.js';
import { KINDS } from './kinds.js';

const PAGE = 25;

function Entry({ kind, entry }: { kind: SavedKind; entry: SavedEntry }): JSX.Element {
  const { id, title, detail, status, standing, savedAt } = entry;
  return (
    <li>
      <a href={`#/saved/${kind}/${encodeURIComponent(id)}`}>
        {status && <Mark status={status === 'pass' ? 'pass' : 'fail'} />}
        <span class="grow">
          <strong>{title}</strong> <StandingBadge standing={standing} />
          <span class="saved-detail muted">
            {status === 'damaged' ? <span class="problem">This cannot be read. {detail}</span> : <span>{detail}</span>}
            <time dateTime={savedAt}>{when(savedAt)}</time>
          </span>
        </span>
      </a>
    </li>
  );
}

function Entries({ list: { kind, total, entries } }: { list: SavedList }): JSX.Element {
  if (!total) return <p class="saved-none muted">None yet. {KINDS[kind].how}</p>;
  return (
    <ul class="card saved-entries">
      {entries.map((entry) => (
        <Entry key={entry.id} kind={kind} entry={entry} />
      ))}
    </ul>
  );
}

export function Overview(): JSX.Element {
  useTitle('Saved work');
  return (
    <>
      <h1>Saved work</h1>
      <Answer<SavedOverview> path="/v1/saved" follow>
        {({ lists }) => (
          <div class="saved-kinds">
            {lists.map((list) => (
              <section key={list.kind} aria-label={KINDS[list.kind].name}>
                <div class="toolbar">
                  <h2>{KINDS[list.kind].name}</h2>
                  {list.total > list.entries.length && <a href={`#/saved/${list.kind}`}>Show all {list.total}</a>}
                </div>
                <Entries list={list} />
              </section>
            ))}
          </div>
        )}
      </Answer>
    </>
  );
}

export function KindList({ kind, offset }: { kind: SavedKind; offset: number }): JSX.Element {
  useTitle(KINDS[kind].name);
  const from = (start: number): string => `#/saved/${kind}?offset=${Math.max(0, start)}`;
  return (
    <Answer<SavedList> path={`/v1/saved/${kind}?offset=${offset}&limit=${PAGE}`} follow>
      {(list) => (
        <div class="saved-stack">
          <h1>{KINDS[kind].name}</h1>
          <Entries list={list} />
          {(offset > 0 || list.total > PAGE) && (
            <nav class="toolbar" aria-label="Pages">
              <span class="muted grow">
                {list.entries.length > 0 && `${offset + 1}–${offset + list.entries.length} of ${list.total}`}
              </span>
              {offset > 0 && <a href={from(offset - PAGE)}>Newer</a>}
              {offset + PAGE < list.total && <a href={from(offset + PAGE)}>Older</a>}
            </nav>
          )}
        </div>
      )}
    </Answer>
  );
}
