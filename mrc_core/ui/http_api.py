"""Plain JSON on the demo's server: `POST /v1/ask`, `GET /health` and `GET /openapi.json`."""

from typing import Annotated, Any, Literal, Self

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag, model_validator
from starlette.exceptions import HTTPException
from starlette.routing import Route

from mrc_core.errors import MrcError
from mrc_core.law.passage import as_passages
from mrc_core.limits import MAX_FILE_BYTES, MAX_QUESTION_CHARS, check_passage, check_question
from mrc_core.reader.answer import Answer
from mrc_core.ui import service
from mrc_core.ui.hosting import PUBLIC_LIMITS, Access, is_public

_ONE, _BATCH = "one question", "a batch"


class Question(BaseModel):
    """With neither `passage` nor `passages`, it is asked of the server's index."""

    model_config = ConfigDict(extra="forbid", strict=True)

    question: str = Field(description=f"In Korean, up to {MAX_QUESTION_CHARS:,} characters.")
    passage: str | None = Field(None, description="The text to read.")
    passages: list[str] | None = Field(None, min_length=1, description="Several texts to read.")
    top_k: int = Field(1, ge=1, le=20, description="The most answers to give.")
    threshold: float | None = Field(None, ge=0, le=1, description="The least confidence.")

    @property
    def texts(self) -> list[str]:
        return self.passages or ([] if self.passage is None else [self.passage])

    @model_validator(mode="after")
    def _check(self) -> Self:
        try:
            if self.passage is not None and self.passages:
                raise MrcError("Give only one of passage and passages.")
            check_question(self.question)
            for text in self.texts:
                check_passage(text)
        except MrcError as error:
            raise ValueError(str(error)) from error  # pydantic adds which question it is.
        return self


class Reply(BaseModel):
    """As `mrc ask --json` prints. No `answers` means "not found". Empty fields are left out."""

    question: str
    answers: list[Answer]
    choices: list[str] = []
    unanswered: list[str] = []
    advice: str = ""


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    public: bool
    limits: dict[str, int] = Field(description="What a public server takes in one request.")


class Problem(BaseModel):
    error: str


_Asked = Annotated[
    Annotated[Question, Tag(_ONE)] | Annotated[list[Question], Tag(_BATCH), Field(min_length=1)],
    Discriminator(lambda body: _BATCH if isinstance(body, list) else _ONE),
]
_LIMITS = "questions for the reader", "characters for the reader", "characters in a passage"


def routes(host: str) -> list[Route]:
    """For a server that listens on `host`."""
    problem: Any = {"model": Problem}
    api = FastAPI(title="patent-mrc", version="1", docs_url=None, redoc_url=None)

    def access_of(request: Request) -> Access:
        return Access(is_public(host, request.url.hostname))

    @api.post("/v1/ask", response_model=Reply | list[Reply], responses={422: problem, 503: problem})
    def ask(asked: _Asked, request: Request) -> JSONResponse:
        """Answer one question, or an array of them in order."""
        access, batch = access_of(request), asked if isinstance(asked, list) else [asked]
        lengths = [len(text) for one in batch for text in one.texts]
        amounts = len(batch), sum(lengths), max(lengths, default=0)
        for what, amount in zip(_LIMITS, amounts, strict=True):
            access.check(what, amount)
        _loaded()
        replies = [_reply(one, access) for one in batch]
        return JSONResponse(replies if isinstance(asked, list) else replies[0])

    @api.get("/health", responses={503: problem})
    def health(request: Request) -> Health:
        """Waits until the reader and the index are loaded."""
        _loaded()
        public = access_of(request).public
        return Health(public=public, limits={x: PUBLIC_LIMITS[x] for x in _LIMITS if public})

    api.add_exception_handler(RequestValidationError, _invalid)
    api.add_exception_handler(MrcError, lambda _, error: _problem(str(error), 422))
    api.add_exception_handler(HTTPException, _refused)
    most = PUBLIC_LIMITS["megabytes in an upload"] * 2**20 if is_public(host) else MAX_FILE_BYTES
    paths = "/v1/ask", "/health", "/openapi.json"
    return [Route(path, api, max_body_size=most) for path in paths]


def _reply(asked: Question, access: Access) -> dict[str, Any]:
    source = service.Shelf(as_passages(asked.passages)) if asked.passages else asked.passage
    reply = service.ask(
        asked.question, source, access, candidates=0, top_k=asked.top_k, threshold=asked.threshold
    )
    return reply.consultation.to_json()


def _loaded() -> None:
    try:
        service.reader()
        service.index()
    except MrcError as error:
        raise HTTPException(503, str(error)) from error


def _invalid(_: Request, error: Any) -> JSONResponse:
    first = error.errors()[0]
    if first["type"] == "json_invalid" or isinstance(first.get("input"), bytes):
        return _problem("The body must be JSON, with Content-Type: application/json.", 422)
    place = ".".join(str(step) for step in first["loc"][1:] if step not in (_ONE, _BATCH))
    message = first["msg"].removeprefix("Value error, ")
    return _problem(f"{place}: {message}" if place else message, 422)


def _refused(_: Request, error: Any) -> JSONResponse:
    return _problem(error.detail, error.status_code)


def _problem(message: str, status: int) -> JSONResponse:
    return JSONResponse({"error": message.encode(errors="replace").decode()}, status)
