// The formats that the server exports, and those of the logs that it reads.

import { api } from "./api.js";

export let formats;

export async function loadFormats() {
  formats ??= await api("GET", "formats");
}
