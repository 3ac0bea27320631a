// The script that makes an exported flame graph zoom and search in a browser. It is constant:
// names reach it only through the document, and leave it only through textContent.
#pragma once

#include <string_view>

namespace perfscope {

/// Each box is a <g> with <title>, <rect> and <text>. It has its place from 0 to 1 in data-left
/// and data-width, and its whole caption in data-caption.
inline constexpr std::string_view kFlameSvgScript = R"js(
const byId = id => document.getElementById(id);
const [margin, span, letterWidth, padding] = byId("boxes").dataset.layout.split(" ").map(Number);
const boxes = Array.from(byId("boxes").children, node => {
  const [title, rect, text] = node.children;
  return {node, rect, text, lines: title.textContent.split("\n"), y: +rect.getAttribute("y"),
          left: +node.dataset.left, width: +node.dataset.width};
});
const slack = 1e-8;
const holds = (outer, inner) => outer.y >= inner.y && outer.left <= inner.left + slack &&
    outer.left + outer.width >= inner.left + inner.width - slack;

function fitted(caption, width) {
  const letters = Array.from(caption);
  const room = Math.floor((width - 2 * padding) / letterWidth);
  return letters.length <= room ? caption : room < 3 ? "" : letters.slice(0, room - 1).join("") + "…";
}

function zoom(target) {
  for (const box of boxes) {
    const isInside = holds(target, box);
    const isCaller = !isInside && holds(box, target);
    box.node.style.display = isInside || isCaller ? "" : "none";
    box.node.classList.toggle("caller", isCaller);
    const x = margin + (isCaller ? 0 : span * (box.left - target.left) / target.width);
    const width = isCaller ? span : span * box.width / target.width;
    box.rect.setAttribute("x", x);
    box.rect.setAttribute("width", width);
    box.text.setAttribute("x", x + padding);
    box.text.textContent = fitted(box.node.dataset.caption, width);
  }
}

function search(words) {
  const matches = boxes.filter(box => box.node.classList.toggle("match", box !== boxes[0] &&
      words !== "" && box.lines[0].toLowerCase().includes(words.toLowerCase())));
  let share = 0;
  let end = 0;
  for (const box of matches.sort((first, second) => first.left - second.left)) {
    share += Math.max(0, box.left + box.width - Math.max(end, box.left));
    end = Math.max(end, box.left + box.width);
  }
  byId("search").textContent = words ? `${(100 * share).toFixed(1)}% match. Search` : "Search";
}

function askForSearch() {
  const words = prompt("Highlight the functions whose name holds:");
  if (words !== null) search(words);
}

for (const box of boxes) {
  box.node.addEventListener("click", () => zoom(box));
  box.node.addEventListener("mouseover", () => {
    const parts = [box.node.dataset.caption, ...box.lines.slice(1)];
    byId("details").textContent = fitted(parts.join(" · "), span);
  });
}
byId("search").addEventListener("click", askForSearch);
addEventListener("keydown", event => {
  if (event.key === "Escape") {
    zoom(boxes[0]);
    search("");
  } else if (event.key === "/" || (event.key === "f" && event.ctrlKey)) {
    event.preventDefault();
    askForSearch();
  }
});
search("");
byId("details").textContent = "Click a box to zoom in. Esc resets.";
)js";

} // namespace perfscope
