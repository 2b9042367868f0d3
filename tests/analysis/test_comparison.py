from mrc_core.analysis import comparison, published, task_results
from mrc_core.analysis.predictions import Prediction, Predictions
from mrc_core.analysis.scores import score_rows, summarize
from mrc_core.data.records import Gold, Record

RECORDS = [Record(key, "언제?", "3년 또는 5년", (Gold("3년", 0),), type="B") for key in "ab"]


def scored(name, *texts):
    by_id = {key: Prediction(text=t, confidence=0.5) for key, t in zip("ab", texts, strict=True)}
    rows = score_rows(RECORDS, Predictions(by_id).texts())
    return comparison.Scored(name, Predictions(by_id), rows, summarize(rows))


def test_each_reader_is_a_series_and_the_paper_has_only_our_types():
    both = [scored("good", "3년", "3년"), scored("weak", "3년", "5년")]
    assert comparison.totals(both)[["right", "exact_match"]].to_numpy().tolist() == [
        [2, 100],
        [1, 50],
    ]
    by_type = comparison.slices(both, "type", "paper")[["series", "type", "exact_match"]]
    assert by_type.to_numpy().tolist() == [
        ["good", "B", 100],
        ["weak", "B", 50],
        ["paper", "B", 69.13],
    ]
    assert comparison.slices(both, "category", "paper").empty
    assert ["weak", "other_span", 1] in comparison.outcomes(both).to_numpy().tolist()
    assert comparison.coverage(RECORDS, both)["precision"].tolist() == [100, 50]


def test_published_rows_follow_the_recorded_ones_and_say_so():
    ours = comparison.recorded_totals()
    assert all(rows["exact_match"].is_monotonic_decreasing for _, rows in ours.groupby("data"))
    table = published.appended(ours, published.scores(), "reader", "paper")[len(ours) :]
    assert table[["data", "reader", "exact_match"]].to_numpy().tolist() == [
        ["KorQuAD dev", "paper: baseline", 66.73],
        ["KorQuAD dev", "paper: ReTE", 85.38],
        ["patent dev", "paper: baseline", 31.28],
        ["patent dev", "paper: ReTE", 64.30],
    ]


def test_an_encoder_has_one_row_with_a_column_for_each_task():
    table = task_results.by_encoder({"paper": task_results.published_tasks()}).set_index("encoder")
    assert table.loc["KcBERT-base", ["NSMC", "KorQuAD EM", "KorQuAD F1"]].tolist() == [
        89.62,
        60.25,
        84.39,
    ]
