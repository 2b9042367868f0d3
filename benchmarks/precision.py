"""What int8 costs in EM and F1, against fp32."""

from collections.abc import Sequence
from typing import Any

from mrc_core import Reader
from mrc_core.analysis.scores import compare, score_rows
from mrc_core.data.records import Record
from mrc_core.progress import track


def measure_precision(sets: dict[str, Sequence[Record]], model: str | None) -> dict[str, Any]:
    readers = [Reader.load(model, backend=backend) for backend in ("torch", "openvino")]
    report = {}
    for name, records in sets.items():
        fp32, int8 = (
            score_rows(
                records,
                {
                    r.id: reader.ask(r.question, r.passage, always_answer=True)[0].span
                    for r in track(records, name)
                },
            )
            for reader in readers
        )
        table = compare(fp32, int8).rename(columns={"first": "fp32", "second": "int8"})
        report[name] = {
            "questions": len(records),
            "answers_changed": int((fp32["prediction"] != int8["prediction"]).sum()),
            **table.set_index("metric").round(2).to_dict("index"),
        }
    return report
