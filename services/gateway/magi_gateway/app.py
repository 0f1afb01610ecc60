"""The HTTP application: the routes, the console, and what stands in front of them."""

from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

from fastapi import Depends, FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import FileResponse
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from magi_gateway import errors, routes
from magi_gateway.application.case_service import CaseService
from magi_gateway.auth.origin_check import OriginCheck
from magi_gateway.demo.replaying import read_only
from magi_gateway.jobs.job_service import JobService
from magi_shared.bus.disk import Disk
from magi_shared.bus.faults import BUS_FAULTS
from magi_shared.contract.errors import ErrorBody, Refusal
from magi_shared.contract.request import MAX_REQUEST_BYTES, Request

_STATIC = Path(__file__).parent / "console" / "static"


class Api(FastAPI):
    def __init__(self, *, demo: bool = False) -> None:
        super().__init__(
            title="MAGI",
            version=version("magi-council"),
            max_body_size=MAX_REQUEST_BYTES,
            responses={"default": {"model": ErrorBody, "description": "A refusal"}},
            dependencies=[Depends(read_only)] if demo else [],
            # Those pages load their scripts from another host.
            docs_url=None,
            redoc_url=None,
        )
        for found in iter_modules(routes.__path__):
            if router := getattr(import_module(f"{routes.__name__}.{found.name}"), "router", None):
                self.include_router(router)
        for kind in (Refusal, RequestValidationError, HTTPException, *BUS_FAULTS):
            self.add_exception_handler(kind, errors.answer)
        self.add_route("/", _console)
        self.mount("/static", StaticFiles(directory=_STATIC, check_dir=False))

    def openapi(self) -> dict[str, Any]:
        """A request may be plain text, so its route reads the body unseen by FastAPI."""
        document = super().openapi()
        request = Request.model_json_schema(ref_template="#/components/schemas/{model}")
        document["components"]["schemas"] |= request.pop("$defs") | {"Request": request}
        return document


def application(service: CaseService, jobs: JobService, disk: Disk) -> ASGIApp:
    api = Api(demo=service.demo)
    api.state.service, api.state.jobs, api.state.disk = service, jobs, disk
    settings = service.settings
    origins = [origin.lower().rstrip("/") for origin in settings.allowed_origins]
    shared = CORSMiddleware(api, origins, allow_methods=["*"], allow_headers=["*"])
    return OriginCheck(shared, [settings.host, *settings.allowed_hosts], origins)


async def _console(_: object) -> FileResponse:
    return FileResponse(_STATIC / "index.html")
