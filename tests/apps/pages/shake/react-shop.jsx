import { QueryClient, QueryClientProvider, useMutation, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { createRoot } from 'react-dom/client';
import { call, callUnchecked, mended, screen } from './api.js';

const client = new QueryClient();

function Shop({ go, other, busy, children }) {
  const [text, setText] = useState('');
  return (
    <main>
      <h1>Shop</h1>
      <input aria-label="Text" value={text} onChange={(event) => setText(event.target.value)} />
      <button type="button" id="go" disabled={busy} onClick={() => go(text)}>
        Go
      </button>
      <button type="button" id="other" onClick={other}>
        Other
      </button>
      <p>{children}</p>
    </main>
  );
}

function useItems(get) {
  const [name, setName] = useState();
  const result = useQuery({ queryKey: ['items', name], queryFn: () => get(`items?q=${name}`), enabled: Boolean(name) });
  return { ...result, name, picks: { go: () => setName('apples'), other: () => setName('pears') } };
}

function Items() {
  const { picks, data, error, isLoading } = useItems(call);
  return <Shop {...picks}>{isLoading ? 'Loading…' : (error?.message ?? data?.items.join(', '))}</Shop>;
}

function Racing() {
  const [shown, setShown] = useState('');
  const pick = (name) => () =>
    client.fetchQuery({ queryKey: [name], queryFn: () => call(`items?q=${name}`) }).then(
      ({ items }) => setShown(items.join(', ')),
      (error) => setShown(error.message),
    );
  return (
    <Shop go={pick('apples')} other={pick('pears')}>
      {shown}
    </Shop>
  );
}

function Crashing() {
  const { picks, data } = useItems(callUnchecked);
  return <Shop {...picks}>{data?.items.join(', ')}</Shop>;
}

function Stuck() {
  const { picks, data, name } = useItems(call);
  return <Shop {...picks}>{name && (data ? data.items.join(', ') : 'Loading…')}</Shop>;
}

function Order({ locks = true, checks = true }) {
  const { mutate, isPending, isSuccess, error } = useMutation({ mutationFn: (text) => call('orders', { text }) });
  const failure = checks ? error?.message : error && 'Ordered';
  return (
    <Shop go={mutate} busy={locks && isPending}>
      {isSuccess ? 'Ordered' : failure}
    </Shop>
  );
}

/** Mended, it reads the list again after any outcome, which takes a failed order out. */
function Orders() {
  const queryKey = ['orders'];
  const { data, error } = useQuery({ queryKey, queryFn: () => call('orders') });
  const { mutate, isPending } = useMutation({
    mutationFn: (text) => call('orders', { text }),
    onMutate: (text) => client.setQueryData(queryKey, (old) => ({ items: [...(old?.items ?? []), text] })),
    onSettled: () => mended && client.invalidateQueries({ queryKey }),
  });
  return (
    <Shop go={mutate} busy={isPending || !data}>
      {error?.message ?? data?.items.join(', ')}
    </Shop>
  );
}

const screens = {
  race: mended ? <Items /> : <Racing />,
  crash: mended ? <Items /> : <Crashing />,
  stuck: mended ? <Items /> : <Stuck />,
  'swallowed-failure': <Order checks={mended} />,
  'swallowed-failure/optimistic': <Orders />,
  'double-submit': <Order locks={mended} />,
};
createRoot(document.querySelector('#app')).render(
  <QueryClientProvider client={client}>{screens[screen]}</QueryClientProvider>,
);
