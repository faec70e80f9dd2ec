import EmblaCarousel from 'embla-carousel';
import Swiper from 'swiper/bundle';
import 'swiper/css/bundle';

const slides = (className, names) =>
  names.map((name) => `<div class="${className}"><p>${name} offer</p><button>Buy ${name}</button></div>`).join('');
const swiper = (id, names) => `<div class="swiper" id="${id}" style="width:500px;height:120px;text-align:center">
  <div class="swiper-wrapper">${slides('swiper-slide', names)}</div>
  <div class="swiper-pagination"></div><div class="swiper-button-prev"></div><div class="swiper-button-next"></div></div>`;

document.querySelector('#app').innerHTML = `<style>.slide { flex: 0 0 100% }</style>
  ${swiper('sliding', ['Lamp', 'Kettle', 'Radio'])}${swiper('flipping', ['Oak', 'Elm'])}
  <div id="embla" style="width:500px;overflow:hidden"><div style="display:flex">${slides('slide', ['Tent', 'Stove', 'Rope'])}</div></div>
  <button id="more">More gear</button>`;

for (const [id, effect] of Object.entries({ sliding: 'slide', flipping: 'flip' })) {
  new Swiper(`#${id}`, {
    effect,
    a11y: { nextSlideMessage: `Next ${effect}` },
    pagination: { el: `#${id} .swiper-pagination`, clickable: true },
    navigation: { nextEl: `#${id} .swiper-button-next`, prevEl: `#${id} .swiper-button-prev` },
  });
}
const embla = EmblaCarousel(document.querySelector('#embla'));
document.querySelector('#more').onclick = () => embla.scrollNext(true);
