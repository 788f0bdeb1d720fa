"""Every setting with what a form needs to know of it, storing changes, and installing models."""

from functools import cache
from pathlib import Path
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from seehear.errors import ErrorCode, UsageError
from seehear.files import write_atomically
from seehear.operations.settings_changes import change_settings
from seehear.settings import GROUPS, Settings, data_dir, load_usable_settings, settings_path
from seehear.settings.file import HIDDEN, hide_url_secrets, overriding_variable
from seehear.web.activities.activity import ActivityPlan
from seehear.web.activities.board import activity_board_of
from seehear.web.bodies import Body, Json, read_json


class _ChangesBody(Body):
    changes: dict[str, Any]


class _ConsentBody(Body):
    allow: bool


class _InstallBody(Body):
    component: str
    title: str


def _show(_: Request) -> Response:
    usable, problems = load_usable_settings()
    settings = {
        name: _build_schemas()[name]
        | {"name": name, "value": hide_url_secrets(value), "variable": overriding_variable(name)}
        for name, value in usable.model_dump(mode="json").items()
    }
    groups = {group.__name__.removesuffix("Settings").lower(): list(group.model_fields) for group in GROUPS}
    return Json({"path": str(settings_path()), "groups": groups, "settings": settings, "problems": problems})


async def _change(request: Request) -> Response:
    changes = (await read_json(request, _ChangesBody)).changes
    for name, value in changes.items():
        if isinstance(value, str) and "://" in value and HIDDEN in value:
            raise UsageError(
                ErrorCode.BAD_SETTINGS, f"{name} was not saved. Type the whole address in place of {HIDDEN}."
            )
    await run_in_threadpool(_store, changes)
    return await run_in_threadpool(_show, request)


def _show_consent(_: Request) -> Response:
    settings, problems = load_usable_settings()
    return Json({"should_ask": settings.screen_enabled is None and not problems and not _locate_answer().exists()})


async def _answer_consent(request: Request) -> Response:
    # A no leaves the setting unset, which refuses agents and still lets the user capture. Off stays off.
    answer = await read_json(request, _ConsentBody)
    settings, _problems = await run_in_threadpool(load_usable_settings)
    refusal = False if settings.screen_enabled is False else None
    await run_in_threadpool(_store, {"screen_enabled": answer.allow or refusal})
    return Json({})


async def _install(request: Request) -> Response:
    model = await read_json(request, _InstallBody)
    board = activity_board_of(request)
    arguments = {"action": "install", "components": [model.component]}
    plan = ActivityPlan("install", model.title, "video_reader_setup", arguments, model.component)
    return Json({"id": (board.find_active("install", model.component) or board.start(plan)).id})


def _store(changes: dict[str, Any]) -> None:
    change_settings(changes)
    if "screen_enabled" in changes:
        write_atomically(_locate_answer(), "")


def _locate_answer() -> Path:
    """Return the file whose presence says that the user has decided on the page who may see the screen."""
    return data_dir() / "page" / "screen-consent-answered"


@cache
def _build_schemas() -> dict[str, dict[str, Any]]:
    defaults = Settings.model_construct().model_dump(mode="json")
    schemas = Settings.model_json_schema()["properties"]
    return {name: schema | {"default": defaults[name]} for name, schema in schemas.items()}


ROUTES = [
    Route("/settings", _show),
    Route("/settings", _change, methods=["PATCH"]),
    Route("/screen-consent", _show_consent),
    Route("/screen-consent", _answer_consent, methods=["POST"]),
    Route("/models", _install, methods=["POST"]),
]
