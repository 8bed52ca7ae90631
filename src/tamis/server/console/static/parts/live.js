import { fill, h } from "./dom.js";
import { failure } from "./widgets.js";

/**
 * Loads now, and again until the view is left, and calls `draw` whenever the data has changed.
 * Gives `update`, which does so at once, and `problem`, an element that shows why it cannot.
 */
export async function live(signal, load, draw, isBusy = () => false) {
  const problem = h("div");
  let [data, drawn, queue] = [null, null, Promise.resolve()];
  const step = async () => {
    data = await load();
    const text = JSON.stringify(data);
    if (text !== drawn && !signal.aborted) await draw(data);
    drawn = text;
    fill(problem);
    return data;
  };
  // One at a time, so that an older answer is never drawn over a newer one.
  const update = () => (queue = queue.then(step, step));
  const later = () => setTimeout(poll, isBusy(data) ? 800 : 3000);
  async function poll() {
    if (signal.aborted) return;
    try {
      if (!document.hidden) await update();
    } catch (error) {
      fill(problem, failure(error));
      if (error.code === "not_found") return;
    }
    later();
  }
  await update();
  later();
  return { update, problem };
}
