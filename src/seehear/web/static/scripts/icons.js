// Line icons on a 24 by 24 grid.

const SVG = "http://www.w3.org/2000/svg";
const circle = (x, y, radius) =>
  `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;
const box = (x, y, width, height) =>
  `M${x + 2} ${y}h${width - 4}q2 0 2 2v${height - 4}q0 2-2 2h${4 - width}q-2 0-2-2v${4 - height}q0-2 2-2`;

const PATHS = {
  alert: "M12 4l9 16H3zM12 10v4M12 17v.1",
  back: "M14 6l-6 6 6 6",
  camera: `M3 8h4l2-3h6l2 3h4v11H3z${circle(12, 13, 3)}`,
  check: "M5 12.5l4.5 4.5L19 7.5",
  close: "M6 6l12 12M18 6L6 18",
  conversations: "M6 4h12q3 0 3 3v7q0 3-3 3h-6l-5 4v-4H6q-3 0-3-3V7q0-3 3-3M8 9h8M8 12.5h5",
  copy: `${box(9, 9, 12, 12)}M5 15q-2 0-2-2V5q0-2 2-2h8q2 0 2 2`,
  dark: "M20 14.5A8.5 8.5 0 1 1 9.5 4 7 7 0 0 0 20 14.5",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  edit: "M4 20l1-4.5L16.5 4l3.5 3.5L8.5 19zM14 6.5l3.5 3.5",
  expand: "M6 14l6-6 6 6",
  eye: `M2.5 12Q6 5.5 12 5.5t9.5 6.5Q18 18.5 12 18.5T2.5 12${circle(12, 12, 2.5)}`,
  folder: "M3 6h6l2 2.5h10V19H3z",
  forward: "M10 6l6 6-6 6",
  info: `${circle(12, 12, 9)}M12 11v5M12 8v.1`,
  library: `${box(3, 5, 18, 14)}M10.5 9.2v5.6L15 12z`,
  light: `${circle(12, 12, 4)}M12 2.5v2M12 19.5v2M2.5 12h2M19.5 12h2M5 5l1.5 1.5M17.5 17.5L19 19M5 19l1.5-1.5M17.5 6.5L19 5`,
  link: "M14 4h6v6M20 4l-9 9M18 14v6H4V6h6",
  live: `${box(9, 3, 6, 11)}M5.5 11a6.5 6.5 0 0 0 13 0M12 17.5V21`,
  person: `${circle(12, 8, 3.5)}M5 20q0-5.5 7-5.5t7 5.5`,
  picture: `${box(3, 4, 18, 16)}M3 16l5-5 5 5 3-3 5 5${circle(15.5, 8.5, 1)}`,
  play: "M8 5v14l11-7z",
  plus: "M12 5v14M5 12h14",
  recordings: `${circle(12, 12, 9)}${circle(12, 12, 3.5)}`,
  refresh: "M20 12a8 8 0 1 1-2.5-5.8L20 8.5M20 4v4.5h-4.5",
  scissors: `${circle(6, 6.5, 2.5)}${circle(6, 17.5, 2.5)}M8 8l12 10M8 16L20 6`,
  screen: `${box(3, 4, 18, 12)}M12 16v4M8 20h8`,
  search: `${circle(11, 11, 6.5)}M16 16l4.5 4.5`,
  settings: `M4 7h8M17 7h3M4 17h3M12 17h8${circle(14.5, 7, 2.5)}${circle(9.5, 17, 2.5)}`,
  skill: "M11 4l2 6 6 2-6 2-2 6-2-6-6-2 6-2zM19 3v4M17 5h4",
  sound: "M4 10v4M8 7v10M12 4v16M16 8v8M20 10.5v3",
  stop: box(6, 6, 12, 12),
  strike: "M4 12h16M16.5 7.5Q15.5 5 12 5q-4.5 0-4.5 3.5M7.5 16.5Q8.5 19 12 19q4.5 0 4.5-3.5",
  text: "M5 6h14M5 10h14M5 14h14M5 18h8",
  tool: "M5 7l5 5-5 5M12 18h7",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
  undo: "M4 12a8 8 0 1 0 2.5-5.8L4 8.5M4 4v4.5h4.5",
  upload: "M12 16V5M7.5 9L12 4.5 16.5 9M5 20h14",
};

export function icon(name) {
  const picture = document.createElementNS(SVG, "svg");
  picture.setAttribute("class", "icon");
  picture.setAttribute("viewBox", "0 0 24 24");
  picture.setAttribute("aria-hidden", "true");
  picture.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return picture;
}
