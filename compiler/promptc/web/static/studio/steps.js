// Says which changes belong together, so that one undo takes back one thing that the author did.

const LONGEST_PAUSE = 1000;

let last = { step: 0, typing: "", time: 0 };
let keysTyped = 0;

/**
 * Called for each click and each key, before the changes that it brings. Keys with the same `typing` are one step until
 * the author pauses. An input method may take as long as it likes.
 */
export function beginStep(typing = "", isComposing = false) {
  const time = performance.now();
  if (typing) keysTyped++;
  const goesOn = typing && typing === last.typing && (isComposing || time - last.time < LONGEST_PAUSE);
  last = { step: goesOn ? last.step : last.step + 1, typing, time };
}

export const currentStep = () => last.step;
export const typedSoFar = () => keysTyped;

/** @param {Event} event */
function onInput(event) {
  const field = /** @type {Element} */ (event.target);
  if (field.shadowRoot) return; // the wording's editor knows better what a key did
  const { inputType = "", isComposing } = /** @type {InputEvent} */ (event);
  const isTyping = /^insert(Text|LineBreak|CompositionText)$/.test(inputType);
  if (isTyping) beginStep(`${field.id} typing`, isComposing);
  else beginStep(inputType.startsWith("deleteContent") ? `${field.id} deleting` : "");
}

addEventListener("input", onInput, true);
for (const type of ["click", "drop", "paste"]) addEventListener(type, () => beginStep(), true);
