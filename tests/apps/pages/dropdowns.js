import '@shoelace-style/shoelace/dist/themes/light.css';
import '@shoelace-style/shoelace/dist/components/option/option.js';
import '@shoelace-style/shoelace/dist/components/select/select.js';
import ElementPlus from 'element-plus';
import 'element-plus/dist/index.css';
import { createApp, reactive } from 'vue/dist/vue.esm-bundler.js';
import { PORTS, report } from './ports.js';

const select = (tag, label, attributes = '') => `<el-form-item label="${label}">
  <${tag} v-model="form['${label}']" :options="options" ${attributes} @change="report('${label}', $event)" />
</el-form-item>`;

const template = `<el-form style="width: 500px">
  ${select('el-select', 'Element select')}
  ${select('el-select', 'Element filter', 'filterable')}
  ${select('el-select', 'Element multiple', 'multiple')}
  ${select('el-select-v2', 'Element virtual')}
</el-form>`;

const options = PORTS.map((label) => ({ label, value: label }));
const setup = () => ({ options, report, form: reactive({ 'Element multiple': ['Bergen'] }) });
createApp({ template, setup }).use(ElementPlus).mount('#app');

const items = PORTS.map((port, index) => `<sl-option value="p${index}">${port}</sl-option>`).join('');
document.querySelector('#app').insertAdjacentHTML(
  'afterend',
  `<sl-select label="Shoelace">${items}</sl-select>
   <sl-select label="Shoelace multiple" multiple value="p0">${items}</sl-select>`,
);
addEventListener('sl-change', ({ target }) => {
  const ports = [target.value].flat().map((value) => PORTS[value.slice(1)]);
  report(target.label, ports);
});
