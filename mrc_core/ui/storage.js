export default function ({ data, parentElement, setStateValue }) {
  // The time makes each load a change, which is what Streamlit reports.
  const load = (text) => setStateValue("loaded", { text: text ?? "", at: Date.now() });
  try {
    const stored = localStorage.getItem(data.name);
    // Another tab may have saved while this one was on another page.
    const missed = parentElement.saved === undefined && stored !== window.mrcStored;
    if (data.value === null || missed) load(stored);
    else if (data.value !== parentElement.saved) localStorage.setItem(data.name, data.value);
    parentElement.saved = data.value;
    window.mrcStored = localStorage.getItem(data.name);
  } catch {
    if (data.value === null) load("");
    setStateValue("failed", true);
  }
  parentElement.listening?.abort();
  const { signal } = (parentElement.listening = new AbortController());
  window.addEventListener("storage", (event) => event.key === data.name && load(event.newValue), { signal });
  return () => parentElement.listening.abort();
}
