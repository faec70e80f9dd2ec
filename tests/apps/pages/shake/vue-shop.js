import { createApp, h, ref, watch } from 'vue';
import { call, callUnchecked, mended, screen } from './api.js';

const text = ref('');
const shown = ref('');
const busy = ref(false);
const data = ref({ items: [] });
const show = (value) => {
  shown.value = value;
};
const fail = (error) => show(error.message);
const list = (name) => call(`items?q=${name}`).then(({ items }) => items.join(', '));
const order = () => call('orders', { text: text.value });
const locked = (work) => async () => {
  busy.value = true;
  await work();
  busy.value = false;
};
const load = async (get) => {
  data.value = await get('items?q=apples');
};

const screens = {
  race() {
    const pick = (name) => {
      const work = () => list(name).then(show, fail);
      return mended ? locked(work) : work;
    };
    return { go: pick('apples'), other: pick('pears') };
  },
  'race/typing'() {
    watch(text, async (name, _, onCleanup) => {
      let isCurrent = true;
      onCleanup(() => {
        isCurrent = !mended;
      });
      const result = await list(name).catch((error) => error.message);
      if (isCurrent) show(result);
    });
  },
  crash: () => ({ go: () => (mended ? load(call).catch(fail) : load(callUnchecked)) }),
  'crash/session': () => ({
    async go() {
      const response = await fetch('/api/items?q=apples').catch(() => undefined);
      if (!response || response.status >= (mended ? 400 : 500)) return show('Try again later');
      data.value = await response.json();
    },
  }),
  stuck: () => ({
    go() {
      show('Please wait');
      list('apples').then(show, mended ? fail : console.warn);
    },
  }),
  'double-submit'() {
    const work = () => order().then(() => show('Ordered'), fail);
    return { go: mended ? locked(work) : work };
  },
};
const { go, other } = screens[screen]() ?? {};
const onInput = (event) => {
  text.value = event.target.value;
};
createApp(() =>
  h('main', [
    h('h1', 'Shop'),
    h('input', { 'aria-label': 'Text', onInput }),
    h('button', { id: 'go', disabled: busy.value, onClick: go }, 'Go'),
    h('button', { id: 'other', disabled: busy.value, onClick: other }, 'Other'),
    h('p', shown.value || data.value.items.join(', ')),
  ]),
).mount('#app');
