import $ from 'jquery';
import 'jquery-ui/dist/themes/base/jquery-ui.css';

window.jQuery = $;
await import('jquery-ui/dist/jquery-ui.js');

$('#app').html(`
  <div id="tabs">
    <ul><li><a href="#route">Route</a></li><li><a href="#gear">Gear</a></li></ul>
    <div id="route">
      <ul id="stops"><li>Oslo</li><li>Bergen</li><li>Tromsø</li><li>Bodø</li></ul>
      <p>Budget</p><div id="budget" style="width: 400px"></div>
      <p><label>Start <input id="start" value="03/01/2031"></label> <label>Guide <input id="guide"></label></p>
    </div>
    <div id="gear">
      <ul id="menu" style="width: 150px"><li><a href="#tent">Tent</a></li><li><a href="#stove">Stove</a></li></ul>
      <div id="map" style="width: 80px; cursor: move">Map</div>
      <div id="bag" aria-label="Bag" style="height: 60px; border: 1px solid">Empty</div>
    </div>
  </div>
  <button id="review">Review</button><div id="confirm" title="Book this trip?"></div><p id="booked"></p>`);

const trip = { gear: [] };
$('#tabs').tabs();
$('#stops').sortable().children().css({ cursor: 'move', padding: 6 });
$('#budget').slider({ step: 10 });
$('#start').datepicker();
$('#guide').autocomplete({ source: ['Ingrid', 'Ivar', 'Liv'] });
$('#menu').menu({ select: (_, { item }) => trip.gear.push(item.text()) });
$('#map').draggable();
$('#bag').droppable({ drop: (_, { draggable }) => trip.gear.push(draggable.text()) });
$('#confirm').dialog({ autoOpen: false, modal: true, buttons: { Book: book } });
$('#review').on('click', () => $('#confirm').dialog('open'));

function book() {
  const stops = $('#stops li')
    .get()
    .map((stop) => stop.textContent);
  const start = $.datepicker.formatDate('yy-mm-dd', $('#start').datepicker('getDate'));
  const fields = [stops.join(), $('#budget').slider('value'), start, $('#guide').val(), trip.gear.join()];
  $('#confirm').dialog('close');
  $('#booked').text(`Booked: ${fields.join('; ')}`);
}
