// Turns a click on the page into an example.

import { button, toast } from "../parts/widgets.js";
import { alike, nearest, readingsOf } from "./guesses.js";
import { closePicker, openPicker } from "./picker.js";

export function onPick(stage, lesson, element, selected, { changed, open }) {
  const positionOf = (one) => stage.elements.indexOf(one);
  const add = (pick) => {
    lesson.addPick(pick);
    changed();
  };
  const first = lesson.picks[0];
  const firstElement = first && stage.elements[first.at];

  function pair() {
    closePicker(stage);
    stage.focus();
    const value = selected || readingsOf(element)[first.kind];
    if (!value || element === firstElement) return toast(`Click the ${first.name} of another item`);
    lesson.setList(true);
    return add({ ...first, value, at: positionOf(element), record: positionOf(element) });
  }

  function onName({ element: named, name, type, kind, value }) {
    lesson.addField(name, type);
    add({ name, kind, value, at: positionOf(named), record: recordOf(named, name) });
  }

  /** An item is known by the position of its first field. */
  function recordOf(named, name) {
    if (!lesson.isList || !first || name === first.name) return positionOf(named);
    const anchors = itemsOf(stage, lesson);
    const anchor = nearest(anchors, named);
    return (
      lesson.picks.find((pick) => stage.elements[pick.at] === anchor)?.record ?? positionOf(anchor)
    );
  }

  const isLikeFirst =
    firstElement && firstElement !== element && alike(firstElement, element).length > 0;
  if (lesson.unpaired && isLikeFirst) return pair();
  const isOffered =
    firstElement !== element && (lesson.unpaired || (!lesson.isList && isLikeFirst));
  const extra =
    isOffered && button(`This is the ${first.name} of another item`, pair, { kind: "small" });
  return openPicker({ stage, lesson, element, selected, onName, open, extra });
}

/** The first field's element in every item of a list, as far as the clicks show. */
export function itemsOf(stage, lesson) {
  const clicked = lesson.picksOf(lesson.picks[0]?.name).map((pick) => stage.elements[pick.at]);
  const found = clicked[0] ? alike(clicked[0], clicked[1]) : [];
  return found.length ? found : clicked.filter(Boolean);
}
