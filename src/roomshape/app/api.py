"""The HTTP API: post an image, get the result or an export."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Annotated, Any, Literal, TypeVar
from urllib.parse import quote

from fastapi import FastAPI, HTTPException, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.datastructures import UploadFile
from starlette.requests import ClientDisconnect

from roomshape.app import pictures
from roomshape.app.api_page import api_page
from roomshape.app.catalogue import State
from roomshape.app.folder import NotFoundError
from roomshape.app.guard import Access, Guard
from roomshape.app.uploads import plain_name
from roomshape.app.work import QueueFullError
from roomshape.app.workspace import EXPECTED_ERRORS, Workspace
from roomshape.batch import Settings
from roomshape.capture import check_options
from roomshape.capture.decode import naming
from roomshape.errors import RoomshapeError
from roomshape.export import FORMATS, check_formats, render
from roomshape.geometry.camera import Projection
from roomshape.lengths import Units, parse_length_m
from roomshape.room import Room

UPLOAD_TIMEOUT_S = 600


class _Options(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Measuring(_Options):
    camera_height: str | None = Field(None, description="Sets the scale: 1.45, 145cm or 4'9\".")
    ceiling_height: str | None = Field(None, description="Sets the scale, instead of camera_height.")
    fov: float | None = Field(
        None, description="Degrees across the image. Default: from its tags or content."
    )
    projection: Projection | None = Field(None, description="Overrides the guess.")
    name: str | None = Field(None, description="The image's file name, where the upload carries none.")

    def settings(self, units: Units = "metric") -> Settings:
        check_options(self.projection, self.fov)
        if self.camera_height and self.ceiling_height:
            raise RoomshapeError("give camera_height or ceiling_height, not both")
        return Settings(
            camera_height_m=parse_length_m(self.camera_height, units) if self.camera_height else None,
            ceiling_height_m=parse_length_m(self.ceiling_height, units) if self.ceiling_height else None,
            fov_deg=self.fov,
            projection=self.projection,
        )


class Exporting(_Options):
    format: str = Field("json", description="What to answer with.", json_schema_extra={"enum": [*FORMATS]})
    layout: str | None = Field(
        None, description="enclosed or extended. Default: the chosen one, else enclosed."
    )
    units: Units = Field("metric", description="For lengths shown in an export.")


class Predicting(Exporting, Measuring):
    pass


class Listed(BaseModel):
    name: str
    state: State
    confidence: float | None


class Added(BaseModel):
    name: str


class Refusal(BaseModel):
    detail: str


Options = TypeVar("Options", bound=Measuring)
_BINARY = {"type": "string", "format": "binary"}
_IMAGE_BODY = {
    "requestBody": {
        "required": True,
        "content": {
            "multipart/form-data": {"schema": {"type": "object", "properties": {"image": _BINARY}}},
            "application/octet-stream": {"schema": _BINARY},
        },
    }
}
_REFUSALS = {
    401: "The server needs a token, and none or a wrong one was sent.",
    403: "The Host or Origin header names another site.",
    404: "The folder holds no such file.",
    413: "The upload is over the size limit.",
    422: "The image or an option cannot be used; `detail` says why.",
    503: "The queue is full. Try again after the seconds in Retry-After.",
}
_EXPORTED = {"model": Room, "content": {kind.media_type: {} for kind in FORMATS.values()}}


def _answers(*statuses: int, exported: bool = False) -> dict[int | str, dict[str, Any]]:
    refusals: dict[int | str, dict[str, Any]] = {
        status: {"model": Refusal, "description": _REFUSALS[status]}
        for status in sorted({401, 403, 422, *statuses})
    }
    return (
        {200: {**_EXPORTED, "description": "The result, or the export."}, **refusals}
        if exported
        else refusals
    )


def create_api(workspace: Workspace, access: Access) -> FastAPI:
    api = FastAPI(
        title="roomshape",
        summary="One indoor panorama or photo in, a measured room out.",
        description=f"Uploads may be up to {workspace.max_upload_mb} MB, and {workspace.queue.length} "
        "requests may wait at once. Send the image as a form's file or as the whole body. Options go in the "
        "URL, or in the form."
        + (" Every request needs the header `Authorization: Bearer TOKEN`." if access.token else ""),
        version="1",
        docs_url=None,  # FastAPI's own pages load their scripts from the network.
        redoc_url=None,
    )
    api.add_middleware(Guard, access=access, max_upload_mb=workspace.max_upload_mb)
    queue = workspace.queue

    @api.post("/api/predict", responses=_answers(413, 503, exported=True), openapi_extra=_IMAGE_BODY)
    async def measure_an_image(request: Request, options: Annotated[Predicting, Query()]) -> Response:
        """Answers with the result, or with an export of it. Nothing is kept."""
        with queue.place():
            async with _uploaded(request, options) as (upload, options):
                return await queue.run(lambda: _predicted(workspace, upload, options))

    @api.post("/api/rooms", status_code=201, responses=_answers(413, 503), openapi_extra=_IMAGE_BODY)
    async def add_an_image(request: Request, options: Annotated[Measuring, Query()]) -> Added:
        """Keeps the image and its result in the folder, where the app shows them. Nothing is overwritten."""
        with queue.place():
            async with _uploaded(request, options) as (upload, options):
                settings = options.settings()
                name = await queue.run(lambda: workspace.add(upload.name, upload.file.read(), settings))
        return Added(name=name)

    @api.get("/api/rooms", responses=_answers())
    def list_the_folder() -> list[Listed]:
        """Least confident first, then images without a result, then corrected results."""
        return [Listed.model_validate(entry, from_attributes=True) for entry in workspace.catalogue.entries()]

    @api.get("/api/rooms/{name:path}", responses=_answers(404, 503, exported=True))
    async def get_a_room(name: str, options: Annotated[Exporting, Query()]) -> Response:
        """A result in the folder with its corrections, or an export of it. `name` is as in the list."""

        def exported() -> Response:
            room, stem = workspace.store.load(name).room, Path(name).stem
            content = workspace.export(
                room, options.format, layout=options.layout, units=options.units, title=stem
            )
            return _download(content, stem, options.format)

        with queue.place():
            return await queue.run(exported)

    @api.api_route(
        "/api/{rest:path}", methods=["GET", "POST", "PUT", "PATCH", "DELETE"], include_in_schema=False
    )
    def unknown(request: Request) -> None:
        """Otherwise the page would answer, in HTML."""
        raise NotFoundError(f"the API has no {request.method} {request.url.path}; see /docs")

    @api.get("/pictures/{size}", include_in_schema=False)
    async def picture(size: Literal["view", "thumbnail"], name: str) -> Response:
        encode = pictures.view_jpeg if size == "view" else pictures.thumbnail_jpeg
        return Response(
            await workspace.viewing.run(lambda: encode(workspace.picture(name))), media_type="image/jpeg"
        )

    @api.get("/model", include_in_schema=False)
    async def model(name: str) -> Response:
        glb = await workspace.viewing.run(lambda: workspace.preview_glb(name))
        return Response(glb, media_type=FORMATS["glb"].media_type)

    @api.get("/docs", include_in_schema=False)
    def docs() -> HTMLResponse:
        return HTMLResponse(api_page(api.openapi()))

    def refuse(_: Request, error: Exception) -> Response:
        if isinstance(error, RequestValidationError | ValidationError):
            first = error.errors()[0]
            return JSONResponse({"detail": f"{first['loc'][-1]}: {first['msg']}"}, 422)
        statuses = {NotFoundError: 404, QueueFullError: 503, RoomshapeError: 422}
        status = next((status for kind, status in statuses.items() if isinstance(error, kind)), 500)
        return JSONResponse(
            {"detail": workspace.explain(error)}, status, {"Retry-After": "1"} if status == 503 else {}
        )

    for kind in (*EXPECTED_ERRORS, RequestValidationError, ValidationError):
        api.add_exception_handler(kind, refuse)
    return api


@dataclass(frozen=True)
class _Upload:
    name: str
    file: IO[bytes]  # On disk, so that a full queue takes little memory.


@asynccontextmanager
async def _uploaded(request: Request, options: Options) -> AsyncIterator[tuple[_Upload, Options]]:
    """The image, from a form or the bare body, and the options with those of a form added."""
    is_form = request.headers.get("content-type", "").lower().startswith("multipart/form-data")
    try:
        with TemporaryFile() as body:
            file: IO[bytes] = body
            name = None
            async with asyncio.timeout(UPLOAD_TIMEOUT_S):
                if is_form:
                    form = await request.form(max_files=1, max_fields=20)
                    part = next((value for value in form.values() if isinstance(value, UploadFile)), None)
                    if part is None:
                        raise RoomshapeError("the form holds no file; with curl, write -F image=@room.jpg")
                    fields = {key: value for key, value in form.items() if isinstance(value, str) and value}
                    options = options.model_validate(options.model_dump() | fields)
                    file, name = part.file, part.filename
                else:
                    async for chunk in request.stream():
                        body.write(chunk)
                    body.seek(0)
            yield _Upload(plain_name(options.name or name or ""), file), options
    except (TimeoutError, ClientDisconnect) as error:
        raise HTTPException(408, "the upload did not arrive in full") from error
    finally:
        await request.close()


def _predicted(workspace: Workspace, upload: _Upload, options: Predicting) -> Response:
    settings = options.settings(options.units)
    check_formats([options.format])
    content = upload.file.read()
    with naming(Path(upload.name)):
        room = workspace.estimator.predict(
            content,
            camera_height=settings.camera_height_m,
            ceiling_height=settings.ceiling_height_m,
            fov=settings.fov_deg,
            projection=settings.projection,
        )
    room.image.path = upload.name if options.format == "json" else None
    exported = render(
        room, options.format, layout=options.layout, units=options.units, image=content, title=upload.name
    )
    return _download(exported, Path(upload.name).stem, options.format)


def _download(content: bytes, stem: str, export: str) -> Response:
    kind = FORMATS[export]
    disposition = "inline" if export == "json" else "attachment"
    name = quote(stem + kind.download_suffix, safe="")
    return Response(
        content, 200, {"Content-Disposition": f"{disposition}; filename*=UTF-8''{name}"}, kind.media_type
    )
