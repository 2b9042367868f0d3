"""The Experiments page in Chromium."""

import re
import shutil

from playwright.sync_api import expect

from mrc_core.analysis.recorded import results_dir
from mrc_core.analysis.studies import compare_cells, recorded_study
from mrc_core.training.runs import LOG_FILE, append_log
from mrc_core.training.tasks.results import RESULTS_FILE, TaskRow, write_rows

MARKUP = "<b>1~3 $5 **x**"


def show(page, view):
    page.get_by_role("radio", name=view, exact=True).click()


def ticks(page):
    return page.locator(".js-plotly-plot").first.locator(".ytick")


def test_the_studies_and_tasks_stand_beside_published_figures_and_no_folder_is_offered(app, visit):
    page = visit(f"{app.public_url}/Experiments")
    expect(page.get_by_role("heading", name="ReTE alone does not")).to_be_visible()
    expect(page.get_by_text("ReTE alone: KorQuAD +0.8 (no difference)")).to_be_visible()
    oracles = sum(cell.oracle for cell in recorded_study("tokens").cells)
    expect(ticks(page).filter(has_text="oracle")).to_have_count(oracles)
    expect(page.get_by_text("No user gets its scores")).to_be_visible()
    expect(page.get_by_text("EM · Paper (published)")).to_have_count(2)
    expect(page.get_by_role("heading", name="Training loss")).to_be_visible()
    show(page, "Pre-training")
    expect(ticks(page).filter(has_text="none · ")).to_have_count(1)
    expect(page.get_by_role("heading", name="Patent-BERT")).to_be_visible()
    show(page, "Seven tasks")
    expect(page.locator(".ytick").filter(has_text="KcBERT-large")).to_be_visible()
    expect(page.get_by_text("The dotted line is the baseline")).to_be_visible()
    expect(page.get_by_text("This is a public server")).to_be_visible()
    expect(page.get_by_text("Your runs")).to_have_count(0)
    expect(page.get_by_role("textbox")).to_have_count(0)


def test_the_findings_in_words_are_what_is_recorded():
    def verdicts(study, cell):
        table = compare_cells(recorded_study(study)).query("metric == 'exact_match'")
        return list(table.loc[table["cell"] == cell].sort_values("data")["verdict"])

    same = "no difference"  # On KorQuAD, and then on the patent questions.
    assert verdicts("tokens", "mecab") == verdicts("tokens", "mecab-rete") == ["better"] * 2
    assert verdicts("tokens", "mecab-rete-seed2") == ["better", same]
    assert verdicts("tokens", "rete") == verdicts("pretraining", "wikipedia") == [same] * 2
    assert verdicts("pretraining", "patent") == verdicts("pretraining", "both") == [same, "better"]


def test_the_users_runs_grids_and_benchmarks_are_found_in_a_folder(app, visit, tmp_path):
    for name in "a&b", "broken", "tasks":
        (tmp_path / name).mkdir()
    for name in "a&b", "tasks":
        append_log(tmp_path / name, {"step": 20, "tokens": 900, "seconds": 1, "loss": 3.0})
    (tmp_path / "broken" / LOG_FILE).write_text("hello\n")
    shutil.copytree(results_dir() / "study-tokens", tmp_path / "grid")
    row = dict.fromkeys(TaskRow.model_fields, 50) | {"task": "nsmc", "metric": "accuracy"}
    words = dict.fromkeys(("encoder", "baseline_kind", "note", "command"), MARKUP)
    write_rows(tmp_path / "tasks" / RESULTS_FILE, [TaskRow(**row | words)])

    page = visit(f"{app.url}/Experiments", "ko-KR")
    show(page, "내 학습 결과")
    expect(page.get_by_text("학습 결과를 찾지 못했습니다")).to_be_visible()
    page.get_by_role("textbox").fill(f'"{tmp_path}"')
    page.keyboard.press("Enter")
    expect(page.locator(".legendtext").filter(has_text="a&b")).to_be_visible()
    expect(page.get_by_text(re.compile("broken/log.jsonl, 줄 1"))).to_be_visible()
    show(page, "그리드")
    expect(ticks(page).filter(has_text="default-snapped")).to_have_count(1)
    show(page, "벤치마크")
    expect(ticks(page)).to_contain_text([MARKUP])
    expect(page.get_by_text(f"학습 예제 50개, 평가 예제 50개. {MARKUP}")).to_be_visible()
