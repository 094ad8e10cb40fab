// Files reach the server untouched, whether chosen, dropped, pasted or photographed.

function sendFile(file, kind) {
  if (!file) return;
  if (!one("#image-file")) return say("Uploads are turned off here. Choose one of the examples.", true);
  const limit = Number(root.dataset.maxBytes);
  if (file.size > limit) {
    const megabytes = (bytes) => Math.ceil(bytes / 2 ** 20);
    return say(`That file is too large: ${megabytes(file.size)} MB, and the limit is ${megabytes(limit)} MB.`, true);
  }
  const action = kind ?? (/\.json$/i.test(file.name) ? "open_run" : "open_image");
  say("Opening the file…");
  inTurn(async () => {
    const request = server.upload({ binary: true, data: { action, ...address(), file } });
    const reply = await receive(request.finally(() => say("")));
    // On a phone the image and its warnings lie below the fold.
    if (action === "open_image" && reply && !reply.refusal) one(".stage").scrollIntoView({ block: "nearest" });
  });
}

root.addEventListener("change", ({ target }) => {
  if (target.type !== "file") return;
  sendFile(target.files[0], target.id === "run-file" ? "open_run" : undefined);
  target.value = ""; // so that the same file can be chosen again
});

document.addEventListener("paste", (event) => {
  const { files, types } = event.clipboardData;
  // Office programs copy text together with a picture of it.
  if (!files.length || (types.includes("text/plain") && event.target.matches?.("input, textarea"))) return;
  event.preventDefault();
  sendFile(files[0]);
});

for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    root.toggleAttribute("data-dropping", name === "dragover");
    if (name === "drop") sendFile(event.dataTransfer.files[0]);
  });
}

const camera = one("dialog.camera");
const video = one("video", camera);
camera.addEventListener("close", () => video.srcObject?.getTracks().forEach((track) => track.stop()));

Object.assign(actions, {
  pick: (button) => one(`#${button.dataset.input}`).click(),
  async camera() {
    // A phone's own camera app takes a better photo than a video frame.
    if (matchMedia("(pointer: coarse)").matches || !navigator.mediaDevices) return one("#camera-file").click();
    try {
      video.srcObject = await navigator.mediaDevices.getUserMedia({ video: { width: { ideal: 3840 } } });
      camera.showModal();
    } catch {
      say("No camera could be opened. Allow it in the browser, or upload a photo.", true);
    }
  },
  snap() {
    if (!video.videoWidth) return;
    const canvas = Object.assign(document.createElement("canvas"), { width: video.videoWidth, height: video.videoHeight });
    canvas.getContext("2d").drawImage(video, 0, 0);
    canvas.toBlob((blob) => sendFile(new File([blob], "photo.jpg")), "image/jpeg", 0.95);
    camera.close();
  },
});
