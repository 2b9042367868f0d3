// The tokenizer comparison opens at its answer, wherever in the sentence that is.
window.mrcScrolling ??= new MutationObserver(() => {
  for (const box of document.querySelectorAll(".mrc .scroll")) {
    const first = box.querySelector(".char.inside");
    if (!first || !box.clientWidth || box.opened === box.innerHTML) continue;
    box.opened = box.innerHTML;
    box.scrollLeft += first.getBoundingClientRect().left - box.getBoundingClientRect().left - box.clientWidth / 4;
  }
});
window.mrcScrolling.observe(document.body, { childList: true, subtree: true });
