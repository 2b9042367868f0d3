// The tokenizer comparison opens at its answer, wherever in the sentence that is.
// It may be drawn before this runs, and laid out again after.
window.mrcOpenAtAnswer ??= () => {
  for (const box of document.querySelectorAll(".mrc .scroll")) {
    const first = box.querySelector(".char.inside");
    const drawn = `${box.clientWidth} ${box.scrollWidth} ${box.innerHTML}`;
    if (!first || box.opened === drawn) continue;
    box.opened = drawn;
    window.mrcResizing.observe(box);
    box.scrollLeft += first.getBoundingClientRect().left - box.getBoundingClientRect().left - box.clientWidth / 4;
  }
};
window.mrcResizing ??= new ResizeObserver(window.mrcOpenAtAnswer);
window.mrcDrawing ??= new MutationObserver(window.mrcOpenAtAnswer);
window.mrcDrawing.observe(document.body, { childList: true, subtree: true });
window.mrcOpenAtAnswer();
