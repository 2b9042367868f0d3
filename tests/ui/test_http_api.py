import json

import httpx
import pytest

from mrc_core import Consultant, Index

QUESTION, PASSAGE = "보정 기한은 언제까지인가요?", "보정 기한은 3개월이다."


@pytest.fixture(scope="module")
def client(demo):
    with httpx.Client(base_url=demo.url, timeout=300, trust_env=False) as client:
        yield client


def test_a_question_gets_what_the_library_gives(client, reader):
    question = "상표권 존속기간은 몇 년인가요?"
    expected = Consultant(Index.handbook(), reader).consult(question).to_json()
    assert expected["answers"]
    reply = client.post("/v1/ask", json={"question": question})
    assert reply.json() == json.loads(json.dumps(expected))


def test_a_batch_is_answered_in_order(client):
    batch = [
        {"question": QUESTION, "passage": PASSAGE},
        {"question": QUESTION, "passage": PASSAGE, "threshold": 1},
        {"question": QUESTION, "passages": ["출원료는 4만원이다.", "보정 기한은 30일이다."]},
    ]
    replies = client.post("/v1/ask", json=batch).json()
    found = [[(a["span"], a.get("source")) for a in reply["answers"]] for reply in replies]
    assert found == [[("3개월", None)], [], [("30일", "passage 2")]]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"question": QUESTION, "passage": ""}, "The passage is empty."),
        ({"question": QUESTION, "passages": []}, "passages: List should have at least 1"),
        ({"question": QUESTION, "context": PASSAGE}, "context: Extra inputs"),
        ({"question": QUESTION, "passage": "가", "passages": ["나"]}, "only one of"),
        ([{"question": QUESTION}, {"question": " "}], "1: The question is empty"),
        ({"question": 3}, "question: Input should be a valid string"),
        ({"question": "\ud800"}, "question"),
        ([], "at least 1"),
    ],
)
def test_a_bad_request_names_its_cause(client, body, words):
    headers = {"Content-Type": "application/json"}
    reply = client.post("/v1/ask", content=json.dumps(body), headers=headers)
    assert reply.status_code == 422
    assert words in reply.json()["error"]


def test_a_body_that_is_not_json_is_refused(client):
    assert "must be JSON" in client.post("/v1/ask", data={"question": QUESTION}).json()["error"]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ([{"question": QUESTION}] * 101, "questions for the reader"),
        ({"question": QUESTION, "passages": ["가" * 10_001]}, "characters in a passage"),
        ([{"question": QUESTION, "passage": "가" * 10_000}] * 11, "characters for the reader"),
    ],
)
def test_a_visitor_under_another_host_name_has_the_public_limits(client, body, words):
    reply = client.post("/v1/ask", json=body, headers={"Host": "mrc.example"})
    assert (reply.status_code, words in reply.json()["error"]) == (422, True)


def test_health_and_the_description(client):
    assert client.get("/health").json() == {"status": "ok", "public": False, "limits": {}}
    public = client.get("/health", headers={"Host": "mrc.example"}).json()
    assert public["limits"]["questions for the reader"] == 100
    described = client.get("/openapi.json").json()
    assert set(described["paths"]) == {"/v1/ask", "/health"}
    assert "confidence" in described["components"]["schemas"]["Answer"]["properties"]
