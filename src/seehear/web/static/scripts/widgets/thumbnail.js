// Small pictures of media. A video's still is decoded by the browser once it scrolls into view.

import { withQuery } from "../api.js";
import { h } from "../dom.js";
import { icon } from "../icons.js";

const WIDTH = 480;

/** Return the address of a frame that seehear has saved. */
export function pictureUrl(path) {
  return withQuery("/media/picture", { path });
}

/** Make a thumbnail of a picture. One that the browser cannot show becomes an icon. */
export function pictureThumbnail(src, stamp) {
  const picture = h("img", { src, alt: "", loading: "lazy", onerror: () => picture.replaceWith(icon("picture")) });
  return h(".thumbnail", null, picture, stamp && h("span.stamp", null, stamp));
}

/** Make a thumbnail of a moment in a video. Without `src`, or for a format that cannot be decoded, it stays an icon. */
export function videoThumbnail(src, moment, stamp) {
  const element = h(".thumbnail", null, icon(src ? "library" : "text"), stamp && h("span.stamp", null, stamp));
  if (!src) return element;
  new IntersectionObserver((entries, observer) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    const video = h("video", { muted: true, preload: "metadata", src });
    video.onloadedmetadata = () => {
      video.currentTime = Math.max(moment, 0.01);
    };
    video.onseeked = () => {
      element.firstChild.replaceWith(video.videoWidth ? drawStill(video) : icon("sound"));
      // A player would hold on to one of the browser's few connections.
      video.removeAttribute("src");
      video.load();
    };
  }).observe(element);
  return element;
}

function drawStill(video) {
  const canvas = h("canvas", { width: WIDTH, height: Math.ceil((WIDTH * video.videoHeight) / video.videoWidth) });
  const context = Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high" });
  context.drawImage(video, 0, 0, canvas.width, canvas.height);
  return canvas;
}
