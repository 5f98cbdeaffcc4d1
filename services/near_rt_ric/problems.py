"""HTTP errors as `application/problem+json`."""

import sqlite3
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from leanric.e2.messages import printable


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    body = {"title": HTTPStatus(status).phrase, "status": status, "detail": printable(detail)}
    return JSONResponse(body, status, headers, media_type="application/problem+json")


def answer_with_problems(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> JSONResponse:
        return problem(error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> JSONResponse:
        return problem(422, "; ".join(f"{'.'.join(map(str, item['loc']))}: {item['msg']}" for item in error.errors()))

    @app.exception_handler(sqlite3.Error)
    async def unsaved(request: Request, error: sqlite3.Error) -> JSONResponse:
        return problem(503, f"the RIC cannot use its state folder: {error}")

    @app.exception_handler(TimeoutError)
    async def stalled(request: Request, error: TimeoutError) -> JSONResponse:
        return problem(503, "the change is saved, but the bus loop has not taken it up yet")
