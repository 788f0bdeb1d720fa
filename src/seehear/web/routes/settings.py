"""Every setting with what a form needs to know of it, storing changes, and installing models."""

import os
from functools import cache
from pathlib import Path
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.files import write_atomically
from seehear.locations import strip_quotes
from seehear.operations.settings_changes import change_settings
from seehear.settings import GROUPS, Settings, data_dir, load_usable_settings, settings_path
from seehear.settings.file import HIDDEN, hide_url_secrets, overriding_variable
from seehear.web.activities.activity import ActivityPlan
from seehear.web.activities.board import activity_board_of
from seehear.web.bodies import Body, Json, describe_error, describe_region, read_json

_MODEL_FILES = ("segmentation_model_path", "voices_model_path", "events_model_path")
_PATH_SETTINGS = (*_MODEL_FILES, "embedding_model_path", "models_dir", "model_cache_dir")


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
        | {"fault": (fault := _find_path_fault(name, value)) and describe_error(fault)}
        for name, value in usable.model_dump(mode="json").items()
    }
    settings["screen_region"]["region"] = describe_region(usable.screen_region)
    groups = {group.__name__.removesuffix("Settings").lower(): list(group.model_fields) for group in GROUPS}
    return Json({"path": str(settings_path()), "groups": groups, "settings": settings, "problems": problems})


async def _change(request: Request) -> Response:
    changes = (await read_json(request, _ChangesBody)).changes
    for name, value in changes.items():
        if isinstance(value, str) and "://" in value and HIDDEN in value:
            raise UsageError(
                ErrorCode.BAD_SETTINGS,
                f"{name} was not saved. Type the whole address in place of {HIDDEN}.",
                cause="hidden",
            )
        if name in _PATH_SETTINGS and isinstance(value, str):
            changes[name] = strip_quotes(value)
            if fault := await run_in_threadpool(_find_path_fault, name, changes[name]):
                raise fault
    await run_in_threadpool(_store, changes)
    return await run_in_threadpool(_show, request)


def _find_path_fault(name: str, value: str) -> SeehearError | None:
    """Return why a setting's path cannot be used, if it names one that cannot."""
    if name not in _PATH_SETTINGS or not value:
        return None
    # Unlike `Path.expanduser`, this does not raise for an unknown user.
    path = os.path.expanduser(value)  # noqa: PTH111
    if not Path(path).is_absolute():
        return SeehearError(
            ErrorCode.BAD_PATH, "Give the whole path, such as ~/models or D:\\models.", cause="relative"
        )
    is_download_folder = name == "model_cache_dir"
    # The download folder is made when it is first needed.
    places = [Path(path), *Path(path).parents] if is_download_folder else [Path(path)]
    if not (found := next(filter(os.path.exists, places), None)):
        return SeehearError(ErrorCode.NOT_FOUND, f"There is nothing at {path}.", cause="path", path=path)
    if name in _MODEL_FILES and found.is_dir():
        return SeehearError(ErrorCode.NOT_A_FILE, f"{found} is a folder. Name the model's file.")
    if name not in _MODEL_FILES and not found.is_dir():
        return SeehearError(ErrorCode.NOT_A_FOLDER, f"{found} is a file. Name a folder.")
    if not os.access(found, os.W_OK if is_download_folder else os.R_OK):
        return SeehearError(ErrorCode.PERMISSION_DENIED, f"You have no permission to use {found}.")
    return None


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
