import $ from 'jquery';
import 'jquery-ui/dist/themes/base/jquery-ui.css';

window.jQuery = $;
await import('jquery-ui/dist/jquery-ui.js');

$('#app').html(`<div id="tabs"><ul><li><a href="#tides">Tides</a><li><a href="#wind">Wind</a></ul>
  <div id="tides">High at six</div><div id="wind">Force four</div></div>
<div id="accordion"><h3>Fees</h3><div>Ten a night</div><h3>Rules</h3><div>No wake</div></div>
<label for="size">Size</label><select id="size"><option>Small<option>Large</select>
<label for="power">Shore power</label><input type="checkbox" id="power">
<label for="crew">Crew</label><input id="crew" value="2"><label for="day">Arrival</label><input id="day" value="03/04/2030">
<div id="slider"></div><ul id="menu" style="width:150px"><li><div>Print</div><li class="ui-state-disabled"><div>Share</div></ul>
<button id="book">Book</button><div id="sure" title="Book berth 4?">It is paid on arrival.</div>`);
$('#tabs').tabs();
$('#accordion').accordion();
$('#size').selectmenu();
$('#power').checkboxradio();
$('#crew').spinner();
$('#day').datepicker();
$('#slider').slider();
$('#menu').menu();
$('#sure').dialog({ autoOpen: false, modal: true, buttons: { 'Not now': () => $('#sure').dialog('close') } });
$('#book').on('click', () => $('#sure').dialog('open'));
