"""The Gradio demo: asking and the tokenizer comparison, each also an API endpoint."""

from dataclasses import asdict
from typing import Any

import gradio as gr

from mrc_core.analysis.breakdown import occurrences, rete_steps
from mrc_core.errors import MrcError
from mrc_core.text.normalize import tidy
from mrc_core.text.vocabulary import Vocabulary
from mrc_core.ui import answer_markup, http_api, markup, service, token_markup
from mrc_core.ui.hosting import Access, is_public
from mrc_core.ui.wording import EXAMPLE_SENTENCES, LANGUAGES, WORDS, Wording

_PAPER_VOCABULARY = next(iter(service.VOCABULARIES))
_KOREAN = Wording("ko")
_STYLE = """
main { max-width: 68rem !important; margin-inline: auto !important; }
.mrc + .mrc { margin-top: .8em; }
#title { min-width: 18rem !important; }
.footnote { opacity: .7; }
.gradio-container, main { min-width: 0; width: 100%; }
@media (max-width: 640px) { .gradio-container .app { padding: .75rem !important; } }
"""
_BROWSERS_LANGUAGE = '() => navigator.language.startsWith("ko") ? "ko" : "en"'
_ON_LOAD = markup.script("asking") + 'onAsk((question) => trigger("click", { question }));'
_WAITING = 64  # Requests in the queue.


def build(access: Access) -> gr.Blocks:
    def ask(question: str, passage: str | None = None) -> dict[str, Any]:
        """Answer from the passage, or from the server's index. As `mrc ask --json` prints."""
        try:
            source = None if passage is None else _text(passage)
            return service.ask(_text(question), source, access, candidates=0).consultation.to_json()
        except MrcError as error:
            raise gr.Error(str(error), print_exception=False) from error

    def tokenize(sentence: str, vocabulary: str = _PAPER_VOCABULARY) -> dict[str, Any]:
        """Each analyzer's morphemes and sub-words, on `multilingual BERT` or `XLM-R`."""
        try:
            breakdowns = service.compare(_text(sentence), _vocabulary(vocabulary))
        except MrcError as error:
            raise gr.Error(str(error), print_exception=False) from error
        return {"analyzers": list(map(asdict, breakdowns)), "unavailable": service.analyzers()[1]}

    def show_answer(question: str, passage: str, language: str) -> str:
        t, source = Wording(language), passage if _text(passage).strip() else None
        try:
            reply = service.ask(_text(question), source, access)
        except MrcError as error:
            return _problem(error, t)
        result, own_text = reply.consultation, bool(source)
        return answer_markup.consultation(result, reply.others, t, own_text=own_text)

    def take(event: gr.EventData) -> tuple[str, str]:
        """A listed question is about the index, and not about the passage from before."""
        return _text(event.question), ""

    worded: dict[Any, dict[str, str]] = {}

    def part(kind: Any, words: dict[str, str], *arguments: Any, **options: Any) -> Any:
        """A component whose `words` follow the language."""
        made = kind(*arguments, **{name: _KOREAN(key) for name, key in words.items()}, **options)
        worded[made] = words
        return made

    def reword(language: str) -> list[Any]:
        t = Wording(language)
        updates = [
            gr.update(**{n: t(key) for n, key in words.items()}) for words in worded.values()
        ]
        return [answer_markup.examples(t), *updates]

    private = {"api_visibility": "private"}
    html = {"apply_default_css": False}
    with gr.Blocks(title=" · ".join(WORDS["app.name"].values())) as demo:
        with gr.Row():
            part(gr.Markdown, {"value": "demo.title"}, scale=3, elem_id="title")
            languages = [(name, code) for code, name in LANGUAGES.items()]
            language = gr.Radio(
                languages, value="ko", show_label=False, container=False, min_width=220
            )
        with part(gr.Tab, {"label": "page.ask"}):
            words = {"label": "ask.question", "placeholder": "ask.placeholder"}
            question = part(gr.Textbox, words, lines=3, elem_id="question")
            passage = part(gr.Textbox, {"label": "demo.passage"}, lines=1, max_lines=8)
            button = part(gr.Button, {"value": "ask.submit"}, variant="primary")
            answer = gr.HTML(**html)
            examples = gr.HTML(answer_markup.examples(_KOREAN), js_on_load=_ON_LOAD, **html)
            listed = service.holdings().questions
            categories = [(f"{name} ({len(asked)})", name) for name, asked in listed.items()]
            category = part(
                gr.Dropdown, {"label": "ask.browse"}, categories, value=None, visible=bool(listed)
            )
            category.change(
                lambda name: markup.block(answer_markup.buttons(listed.get(name, ()))),
                category,
                gr.HTML(**html),
                **private,
            )
            asked = {"fn": show_answer, "inputs": [question, passage, language], "outputs": answer}
            gr.on([button.click, question.submit], **asked, **private)
            examples.click(take, None, [question, passage], **private).then(**asked, **private)
        with part(gr.Tab, {"label": "page.explorer"}) as tab:
            first, span = next(iter(EXAMPLE_SENTENCES.items()))
            with gr.Row():
                sentence = part(gr.Textbox, {"label": "explorer.sentence"}, first, scale=3)
                gold = part(gr.Textbox, {"label": "explorer.answer"}, span, max_lines=1)
            names, words = list(service.VOCABULARIES), {"label": "explorer.vocabulary"}
            pieces = part(gr.Radio, words, names, value=_PAPER_VOCABULARY)
            compare = part(gr.Button, {"value": "explorer.submit"}, variant="primary")
            gr.on(
                [compare.click, sentence.submit, gold.submit, pieces.input, tab.select],
                _show_tokens,
                [sentence, gold, pieces, language],
                gr.HTML(js_on_load=markup.script("scrolling"), **html),
                **private,
            )
        footnote = {"value": "app.public" if access.public else "app.private"}
        part(gr.Markdown, footnote, elem_classes="footnote")
        demo.load(None, None, language, js=_BROWSERS_LANGUAGE, **private)
        language.change(reword, language, [examples, *worded], show_progress="hidden", **private)
        gr.api(ask, api_name="ask")
        gr.api(tokenize, api_name="tokenize")
    return demo.queue(max_size=_WAITING, default_concurrency_limit=2, api_open=False)


def serve(host: str, port: int) -> None:
    service.warm_up()
    build(Access(is_public(host))).launch(
        server_name=f"[{host}]" if ":" in host else host,
        server_port=port,
        share=False,
        app_kwargs={"routes": http_api.routes(host)},
        quiet=True,
        ssr_mode=False,
        run_history=False,
        enable_monitoring=False,
        max_file_size=1,  # Bytes: no part of the demo takes a file.
        footer_links=["api"],
        theme=gr.themes.Default(primary_hue="blue", font=["system-ui", "sans-serif"]),
        css=markup.STYLE + _STYLE,
    )


def _show_tokens(sentence: str, answer: str, vocabulary: str, language: str) -> str:
    t = Wording(language)
    try:
        sentence, pieces = tidy(_text(sentence)), _vocabulary(vocabulary)
        breakdowns = service.compare(sentence, pieces)
        span = next(iter(occurrences(sentence, _text(answer))), None)
    except MrcError as error:
        return _problem(error, t)
    installed, missing = service.analyzers()
    parts = [token_markup.grid(sentence, breakdowns, span, t)]
    if missing:
        absent = markup.text(t("explorer.missing", names=", ".join(missing)))
        parts.append(markup.block(markup.tag("div", "quiet", absent)))
    if span:
        parts.insert(0, token_markup.verdict(sentence, breakdowns, span, t))
        parts.append(markup.block(markup.tag("div", "heading", markup.text(t("rete.title")))))
        parts.append(
            token_markup.rete(rete_steps(sentence, span, installed["basic"], pieces), span, t)
        )
    elif _text(answer).strip():
        parts.insert(0, markup.block(markup.note(t("explorer.absent"))))
    return "".join(parts)


def _vocabulary(name: object) -> Vocabulary:
    """Never a visitor's own name or path."""
    if _text(name) not in service.VOCABULARIES:
        raise MrcError(f"Unknown vocabulary; choose from {', '.join(service.VOCABULARIES)}.")
    return service.vocabulary(str(name))


def _text(value: object) -> str:
    """An API caller can send any JSON."""
    if not isinstance(value, str | None):
        raise MrcError("Every argument must be text.")
    return value or ""


def _problem(error: MrcError, t: Wording) -> str:
    return markup.block(markup.note(f"{t('app.problem')} {t.message(error)}", "error"))
