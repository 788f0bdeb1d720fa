// Recording a screen or a window in the browser. A chunk is sent every second, so a closed tab loses little.

import { api, sendWhileLeaving } from "../api.js";
import { run } from "../calls.js";
import { date } from "../format.js";
import { t } from "../i18n.js";
import { pause, warnBeforeLeaving } from "../lifetime.js";
import { openStream } from "./streams.js";

const CHUNK_MILLISECONDS = 1000;
// Chunks pile up while a computer sleeps, and the server limits the size of each.
const MAX_CHUNK_BYTES = 16_000_000;
const ATTEMPTS = 4;

let active = null;

/** Return this tab's recording, `{ id, stop }`, or null. */
export function ownRecording() {
  return active;
}

/** Start recording. `onEnd(error)` is called when it is over, for whatever reason. */
export async function startRecording({ audio: wantedAudio, onEnd }) {
  const { stream, audio, silence, release } = await openStream(wantedAudio);
  try {
    const recorder = new MediaRecorder(stream, { mimeType: chooseFormat(audio !== "none") });
    const title = t("Recording of {date}", { date: date(Date.now(), "medium") });
    const { id } = await api("POST", "recordings", { mime_type: recorder.mimeType || "video/webm", title, audio });
    const stopRecorder = () => recorder.state === "inactive" || recorder.stop();
    const ended = record(id, recorder, stopRecorder, { silence, release }).then(onEnd);
    const stop = () => {
      stopRecorder();
      return ended;
    };
    active = { id, stop };
  } catch (error) {
    release();
    throw error;
  }
}

/** Record until the recorder stops. Return an error or nothing, once the last chunk is stored and the file finished. */
async function record(id, recorder, stop, { silence, release }) {
  const finish = { action: "stop", id };
  const finishWhileLeaving = () => sendWhileLeaving("POST", "calls", { tool: "screen_record", arguments: finish });
  const allowLeaving = warnBeforeLeaving();
  let sent = Promise.resolve();
  let count = 0;
  /** @type {import("../api.js").Failure} */
  let failure;

  function fail(error) {
    failure ??= error;
    stop();
  }

  // An empty chunk is sent too: it tells the server that the tab is alive.
  function enqueue(data) {
    for (let offset = 0; offset < Math.max(data.size, 1); offset += MAX_CHUNK_BYTES) {
      const index = count++;
      const send = async () => {
        if ((await sendChunk(id, index, data.slice(offset, offset + MAX_CHUNK_BYTES))).silenced) silence();
      };
      sent = sent.then(() => (failure ? undefined : send())).catch(fail);
    }
  }

  recorder.ondataavailable = ({ data }) => enqueue(data);
  // A still screen gives no frames, and so no data.
  const heartbeat = setInterval(() => enqueue(new Blob()), 2 * CHUNK_MILLISECONDS);
  // The browser's own "Stop sharing" ends the picture, while a microphone would keep the recorder going.
  recorder.stream.getVideoTracks()[0].onended = stop;
  addEventListener("pagehide", finishWhileLeaving);
  await new Promise((resolve) => {
    recorder.onstop = resolve;
    recorder.start(CHUNK_MILLISECONDS);
  }).catch(fail);
  clearInterval(heartbeat);
  release();
  await sent;
  await run("screen_record", finish).catch(fail);
  removeEventListener("pagehide", finishWhileLeaving);
  allowLeaving();
  active = null;
  // A recording that was stopped from another tab or by an agent has not failed.
  return failure?.code === "recording_ended" ? undefined : failure;
}

async function sendChunk(id, index, chunk) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await api("PUT", `recordings/${id}/chunks/${index}`, chunk);
    } catch (error) {
      if (error.code !== "unreachable" || attempt === ATTEMPTS) throw error;
      await pause(attempt * 1000);
    }
  }
}

function chooseFormat(withAudio) {
  // VP8 keeps up on a laptop with no hardware encoder, where VP9 drops frames.
  const formats = [`video/webm;codecs=vp8${withAudio ? ",opus" : ""}`, "video/webm", "video/mp4"];
  return formats.find((format) => MediaRecorder.isTypeSupported(format));
}
