// On a Space the page lies in a frame that grows to hold it, and the window scrolls the frame.
// So the frame's own height says nothing, and the styles are told which part of it is in sight.

function followWindow() {
  window.parentIFrame?.getPageInfo(({ scrollTop, offsetTop, windowHeight }) => {
    const above = Math.max(0, scrollTop - offsetTop);
    root.style.setProperty("--above", `${above}px`);
    root.style.setProperty("--screen", `${Math.max(320, windowHeight - offsetTop)}px`);
  });
}

followWindow();
addEventListener("gradio:iframe-resizer-ready", followWindow);
