// A question's button asks it. The box then comes into view, with the answer under it.
function onAsk(ask, signal) {
  document.addEventListener("click", (event) => {
    const button = event.target.closest(".mrc button.ask");
    if (!button) return;
    ask(button.value);
    document.querySelector(".st-key-question, #question").scrollIntoView({ block: "nearest" });
  }, { signal });
}
