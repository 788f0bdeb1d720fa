// Plays a time link of the notes. They may have been moved, so it looks for the medium above them, and else asks.

const panel = document.querySelector("aside");
const video = panel.querySelector("video");
const question = panel.querySelector("label");

/** Return each ending of the medium's path, the longest first, under each folder from the notes' own up. */
function listPlaces() {
  const { path, address } = panel.dataset;
  const names = path.split("/");
  const folders = location.pathname.split("/").slice(1);
  const places = names.flatMap((_, first) =>
    folders.map((_, depth) => `./${"../".repeat(depth)}${names.slice(first).join("/")}`),
  );
  return address ? [address, ...places] : places;
}

const places = listPlaces();
let time = 0;

function play(fragment) {
  time = Number(fragment.slice("#t=".length));
  if (panel.hidden) tryNextPlace();
  else if (video.readyState) start();
  panel.hidden = false;
}

function start() {
  video.currentTime = time;
  // A browser may refuse to start by itself. The player then waits at that moment.
  video.play().catch(console.debug);
}

function tryNextPlace() {
  video.hidden = !places.length;
  question.hidden = !video.hidden;
  if (places.length) video.src = places.shift();
}

video.onerror = tryNextPlace;
video.onloadedmetadata = start;
const chooser = question.querySelector("input");
chooser.onchange = () => {
  places.push(...Array.from(chooser.files, (file) => URL.createObjectURL(file)));
  tryNextPlace();
};
for (const link of document.links) {
  if (!link.hash.startsWith("#t=")) continue;
  link.onclick = (event) => {
    event.preventDefault();
    play(link.hash);
  };
}
addEventListener("hashchange", () => location.hash.startsWith("#t=") && play(location.hash));
dispatchEvent(new Event("hashchange"));
