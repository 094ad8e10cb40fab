// The hidden component's script: it hands each update of a streaming run to live.js.
watch("value", () => document.dispatchEvent(new CustomEvent("fourlens:feed", { detail: props.value })));
