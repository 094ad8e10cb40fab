// Files reach the server untouched, whether chosen, dropped, pasted or photographed.

async function uploadFile(file, action, text = "") {
  say(`Opening ${file.name}…`);
  const request = server.upload({ binary: true, data: { action, ...address(), text, file } });
  return receive(request.finally(() => say("")));
}

// Resolves to what was typed, or to nothing if the visitor gave up.
function choosePages(why) {
  const dialog = one(".page-chooser");
  say("");
  one(".why", dialog).textContent = why;
  openDialog(dialog);
  const typed = () => dialog.returnValue && one("input", dialog).value;
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(typed()), { once: true }));
}

async function uploadPages(file, action) {
  let reply = await uploadFile(file, action);
  if (!reply?.choose_pages) return reply;
  while (reply?.refusal) {
    const pages = await choosePages(`${file.name}: ${reply.refusal}`);
    if (!pages) break;
    reply = await uploadFile(file, action, pages);
  }
  return reply;
}

function refusalOf(files) {
  if (!one("#image-file")) return "Uploads are turned off here. Choose one of the examples.";
  const [limit, mostPages] = [root.dataset.maxBytes, root.dataset.mostPages].map(Number);
  if (files.length > mostPages) return `That is ${files.length} files. A case holds ${mostPages} pages at most.`;
  const megabytes = (bytes) => Math.ceil(bytes / 2 ** 20);
  const large = files.find((file) => file.size > limit);
  return large && `${large.name} is too large: ${megabytes(large.size)} MB, and the limit is ${megabytes(limit)} MB.`;
}

// Several files make one case. One that is refused is named, and the others still come in.
function sendFiles(chosen, kind) {
  const files = [...chosen].filter(Boolean);
  if (!files.length) return;
  if (refusalOf(files)) return say(refusalOf(files), true);
  const first = kind || (files.length === 1 && /\.json$/i.test(files[0].name) ? "open_run" : "open_image");
  if (first === "open_lesson") return files.forEach((file) => inTurn(() => uploadFile(file, first)));
  openTab("Compare");
  if (first === "open_run") return inTurn(() => uploadFile(files[0], first));
  inTurn(async () => {
    const [opened, refusals] = [[], []];
    for (const file of files) {
      const reply = await uploadPages(file, opened.length ? "add_pages" : first);
      if (!reply) return;
      if (reply.refusal) refusals.push(files.length > 1 ? `${file.name}: ${reply.refusal}` : reply.refusal);
      else opened.push(reply.page);
    }
    if (refusals.length) say(refusals.join(" "), true);
    if (!opened.length) return;
    leafing.open = String(opened[0]);
    paint();
    one(".top").scrollIntoView({ block: "nearest" });
  });
}

root.addEventListener("change", ({ target }) => {
  if (target.type !== "file") return;
  sendFiles(target.files, target.dataset.opensAs);
  target.value = ""; // so that the same file can be chosen again
});

document.addEventListener("paste", (event) => {
  const { files, types } = event.clipboardData;
  // Office programs copy text together with a picture of it.
  if (!files.length || (types.includes("text/plain") && event.target.matches?.("input, textarea"))) return;
  event.preventDefault();
  sendFiles(files);
});

for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    root.toggleAttribute("data-dropping", name === "dragover");
    if (name === "drop") sendFiles(event.dataTransfer.files);
  });
}

const camera = one("dialog.camera");
const video = one("video", camera);

camera.addEventListener("close", () => {
  if (camera.returnValue && video.videoWidth) {
    const canvas = Object.assign(document.createElement("canvas"), { width: video.videoWidth, height: video.videoHeight });
    canvas.getContext("2d").drawImage(video, 0, 0);
    canvas.toBlob((blob) => sendFiles([new File([blob], "photo.jpg")]), "image/jpeg", 0.95);
  }
  video.srcObject.getTracks().forEach((track) => track.stop());
});

Object.assign(actions, {
  pick: (button) => one(`#${button.dataset.input}`).click(),
  async camera() {
    // A phone's own camera app takes a better photo than a video frame.
    if (matchMedia("(pointer: coarse)").matches || !navigator.mediaDevices) return one("#camera-file").click();
    try {
      video.srcObject = await navigator.mediaDevices.getUserMedia({ video: { width: { ideal: 3840 } } });
      openDialog(camera);
    } catch {
      say("No camera could be opened. Allow it in the browser, or upload a photo.", true);
    }
  },
});
