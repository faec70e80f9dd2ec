import 'bootstrap';
import 'bootstrap/dist/css/bootstrap.css';

document.querySelector('#app').innerHTML = `<a class="visually-hidden-focusable" href="#form">Skip to the form</a>
<nav class="navbar navbar-expand"><ul class="navbar-nav">
  <li class="nav-item"><a class="nav-link active" aria-current="page" href="#">Berths</a>
  <li class="nav-item"><a class="nav-link disabled" aria-disabled="true" href="#">Bills</a>
  <li class="nav-item dropdown"><a class="nav-link dropdown-toggle" href="#" role="button" data-bs-toggle="dropdown" aria-expanded="false">Account</a>
    <ul class="dropdown-menu"><li><a class="dropdown-item" href="#">Profile</a><li><button class="dropdown-item">Sign out</button></ul></ul></nav>
<div class="alert alert-danger d-flex" role="alert"><strong>Error</strong><div>Your card was declined</div>
  <button class="btn-close" data-bs-dismiss="alert" aria-label="Close alert"></button></div>
<form id="form">
  <div class="form-floating"><input class="form-control" id="boat" placeholder="Petrel" required><label for="boat">Boat</label></div>
  <div class="form-check form-switch"><input class="form-check-input" type="checkbox" role="switch" id="power" checked><label for="power">Shore power</label></div>
  <input type="radio" class="btn-check" name="stay" id="night" checked><label class="btn" for="night">Night</label>
  <input type="radio" class="btn-check" name="stay" id="week"><label class="btn" for="week">Week</label>
  <select class="form-select" multiple size="2" aria-label="Extras"><option>Water<option>Ice</select>
  <input type="range" class="form-range" aria-label="Length"><input type="date" aria-label="Arrival"></form>
<div class="accordion"><div class="accordion-item"><h2 class="accordion-header">
  <button class="accordion-button collapsed" data-bs-toggle="collapse" data-bs-target="#rules" aria-expanded="false">Rules</button></h2>
  <div id="rules" class="accordion-collapse collapse"><div class="accordion-body">No wake. <a href="#">All rules</a></div></div></div></div>
<div class="nav nav-tabs" role="tablist">
  <button class="nav-link active" data-bs-toggle="tab" data-bs-target="#tides" role="tab">Tides</button>
  <button class="nav-link" data-bs-toggle="tab" data-bs-target="#wind" role="tab">Wind</button></div>
<div class="tab-content"><div class="tab-pane fade show active" id="tides">High at six</div><div class="tab-pane fade" id="wind">Force four</div></div>
<ul class="pagination"><li class="page-item"><a class="page-link" href="#">1</a><li class="page-item active"><a class="page-link" href="#">2</a></ul>
<button class="btn" data-bs-toggle="offcanvas" data-bs-target="#help">Help</button>
<div class="offcanvas offcanvas-end" id="help" tabindex="-1">Call channel 9<button class="btn-close" data-bs-dismiss="offcanvas" aria-label="Close help"></button></div>
<button class="btn" data-bs-toggle="modal" data-bs-target="#sure">Book</button>
<div class="modal fade" id="sure" tabindex="-1"><div class="modal-dialog"><div class="modal-content">Book berth 4?
  <button class="btn" data-bs-dismiss="modal">Not now</button></div></div></div>`;
