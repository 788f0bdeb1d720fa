// Opening the screen and the audio that the user chose, as one stream.

import { Failure } from "../api.js";
import { t } from "../i18n.js";
import { toast } from "../widgets/notices.js";

/** Return the `stream`, the `audio` that it really holds, and functions to `silence` it and `release` the devices. */
export async function openStream(wantedAudio) {
  const screen = await openScreen(["system", "both"].includes(wantedAudio));
  const tracks = screen.getTracks();
  const stopTracks = () => {
    for (const track of tracks) track.stop();
  };
  const [system] = screen.getAudioTracks();
  let microphone;
  if (["microphone", "both"].includes(wantedAudio)) {
    microphone = await openMicrophone().catch((error) => {
      stopTracks();
      throw error;
    });
    microphone.onended = () => toast(t("The microphone has gone. The recording goes on without it."), "warning");
    tracks.push(microphone);
  }
  if (!system && ["system", "both"].includes(wantedAudio)) {
    toast(
      t(
        "The browser did not share the system's sound, so it is not recorded. Turn on sound where you choose the screen, if it is offered there.",
      ),
      "warning",
    );
  }
  const mixer = microphone && system && mergeAsStereo(microphone, system);
  const audioTrack = mixer?.track ?? microphone ?? system;
  return {
    stream: new MediaStream([...screen.getVideoTracks(), ...(audioTrack ? [audioTrack] : [])]),
    audio: (mixer && "both") || (microphone && "microphone") || (system && "system") || "none",
    // The track goes on, since a recorder stops when its tracks change.
    silence() {
      if (!audioTrack.enabled) return;
      audioTrack.enabled = false;
      toast(t("Sound was turned off in Settings. The recording goes on without it."), "warning");
    },
    release() {
      stopTracks();
      mixer?.context.close();
    },
  };
}

async function openScreen(withAudio) {
  if (!navigator.mediaDevices?.getDisplayMedia) {
    throw new Failure(
      "unsupported",
      t("This browser cannot record the screen. Use Chrome, Edge or Firefox on a computer."),
    );
  }
  // These filters are meant for a microphone, and would spoil what the computer plays.
  const audio = withAudio && { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
  return navigator.mediaDevices.getDisplayMedia({ video: { frameRate: 30 }, audio }).catch(() => {
    throw new Failure(
      "not_shared",
      t("Nothing was shared. If you did choose a screen, allow this browser to record it in the system's settings."),
    );
  });
}

async function openMicrophone() {
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch(() => {
    throw new Failure(
      "no_microphone",
      t("The microphone could not be opened. Allow it in the browser, or record without it."),
    );
  });
  return stream.getAudioTracks()[0];
}

// A browser records one audio track. The server splits its left and right into a track for each side.
function mergeAsStereo(left, right) {
  const context = new AudioContext();
  const merger = context.createChannelMerger(2);
  const destination = context.createMediaStreamDestination();
  for (const [channel, track] of [left, right].entries()) {
    context.createMediaStreamSource(new MediaStream([track])).connect(merger, 0, channel);
  }
  merger.connect(destination);
  return { context, track: destination.stream.getAudioTracks()[0] };
}
