from collections import Counter

from mrc_core.data.records import Gold, Record
from tools.contrast_examples import contrast_records, with_rare_names
from tools.table_examples import table_records


def test_every_answer_stands_where_its_record_says():
    records = [*contrast_records("dev"), *table_records("dev")]
    for record in records:
        assert all(record.passage[slice(*gold.span)] == gold.text for gold in record.answers)
        assert bool(record.answers) == (record.type != "near_miss")
    assert min(Counter(record.type for record in records).values()) > 30


def test_a_rare_name_keeps_the_particle_fitting():
    record = Record("1", "이름은?", "그 이름은 김치국이다.", (Gold("김치국", 6),))
    for swapped in with_rare_names([record] * 20):
        (name,) = swapped.gold_texts
        assert swapped.passage == f"그 이름은 {name}이다."
        assert name != "김치국"
        assert (ord(name[-1]) - ord("가")) % 28
    assert len(list(with_rare_names([record]))) == 1
