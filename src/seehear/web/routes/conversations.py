"""What can be done with a conversation: exporting, importing, deleting and rerunning it."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from seehear.errors import ErrorCode, SeehearError
from seehear.replay import stored_comparisons
from seehear.replay.catalogue import list_pack_files, packs_dir
from seehear.web.activities.activity import ActivityPlan
from seehear.web.activities.board import ActivityBoard, activity_board_of
from seehear.web.bodies import Body, Json, read_json, read_query, save_body
from seehear.web.markdown import parse_markdown
from seehear.web.uploads import make_safe_name

MAX_PACK_BYTES = 256 * 2**20


class _ConversationBody(Body):
    id: str


class _ConversationExportBody(_ConversationBody):
    title: str
    format: Literal["pack", "html", "md"]
    redact: bool
    images: bool
    notes: str = ""


class _RepliesBody(Body):
    texts: list[str]


class _RerunPreviewBody(_ConversationBody):
    folder: str | None = None


class _RerunBody(_ConversationBody):
    title: str
    folder: str
    plan: str


async def _export(request: Request) -> Response:
    export = await read_json(request, _ConversationExportBody)
    board = activity_board_of(request)
    folder = board.make_export_folder()
    arguments = {"action": "export", "out": str(folder), **export.model_dump(exclude={"title"})}
    plan = ActivityPlan("export", export.title, "session_replay", arguments, export.id)
    return Json({"id": board.start(plan, folder).id})


async def _import(request: Request) -> Response:
    with TemporaryDirectory(prefix="seehear-") as folder:
        path = Path(folder).resolve() / make_safe_name(request.query_params.get("name", "pack.json"))
        await save_body(request, path, MAX_PACK_BYTES)
        try:
            result = await activity_board_of(request).call("session_replay", action="import", id=str(path))
        except SeehearError as error:
            raise SeehearError(error.code, error.message.replace(str(path), path.name), **error.values) from None
    return Json(result.data)


async def _delete(request: Request) -> Response:
    conversation = await read_json(request, _ConversationBody)
    board = activity_board_of(request)
    if running := board.find_active("rerun", conversation.id):
        running.scope.cancel()
        await running.ended.wait()
    result = await board.call("replay_delete", id=conversation.id)
    await _dismiss_reruns(board, conversation.id)
    return Json(result.data)


def _list_plugin_copies(request: Request) -> Response:
    pack_id = read_query(request, _ConversationBody).id
    return Json(
        {"paths": [str(path) for name, path in list_pack_files() if name == pack_id and path.parent != packs_dir()]}
    )


async def _parse_replies(request: Request) -> Response:
    replies = await read_json(request, _RepliesBody, MAX_PACK_BYTES)
    return Json({"trees": await run_in_threadpool(lambda: list(map(parse_markdown, replies.texts)))})


async def _preview_rerun(request: Request) -> Response:
    preview = await read_json(request, _RerunPreviewBody)
    return Json((await activity_board_of(request).call("replay_rerun", dry_run=True, **preview.model_dump())).data)


async def _rerun(request: Request) -> Response:
    rerun = await read_json(request, _RerunBody)
    board = activity_board_of(request)
    if board.find_active("rerun", rerun.id):
        raise SeehearError(
            ErrorCode.RERUN_RUNNING, "This conversation is being rerun. Wait for that to end, or cancel it."
        )
    arguments = {"yes": True, **rerun.model_dump(exclude={"title"})}
    stored_comparisons.begin(rerun.id, rerun.folder)
    activity = board.start(ActivityPlan("rerun", rerun.title, "replay_rerun", arguments, rerun.id))
    await _dismiss_reruns(board, rerun.id)
    return Json({"id": activity.id})


async def _show_comparison(request: Request) -> Response:
    conversation_id = read_query(request, _ConversationBody).id
    running = activity_board_of(request).find_active("rerun", conversation_id)
    comparison = await run_in_threadpool(stored_comparisons.load, conversation_id)
    if comparison and running:
        comparison = {**comparison, **(running.data or {}), "state": "running"}
    return Json({"comparison": comparison})


async def _discard_comparison(request: Request) -> Response:
    conversation_id = read_query(request, _ConversationBody).id
    stored_comparisons.delete(conversation_id)
    await _dismiss_reruns(activity_board_of(request), conversation_id)
    return Json({})


async def _dismiss_reruns(board: ActivityBoard, conversation_id: str) -> None:
    """Take the reruns that have ended off the activity list, where they would lead to a comparison that is gone."""
    for activity in board.list_all():
        if (activity.plan.kind, activity.plan.subject) == ("rerun", conversation_id):
            await board.dismiss(activity)


ROUTES = [
    Route("/conversations", _delete, methods=["DELETE"]),
    Route("/conversations/plugin-copies", _list_plugin_copies),
    Route("/conversations/markdown", _parse_replies, methods=["POST"]),
    Route("/conversations/export", _export, methods=["POST"]),
    Route("/conversations/import", _import, methods=["POST"]),
    Route("/conversations/rerun", _rerun, methods=["POST"]),
    Route("/conversations/rerun-preview", _preview_rerun, methods=["POST"]),
    Route("/conversations/comparison", _show_comparison),
    Route("/conversations/comparison", _discard_comparison, methods=["DELETE"]),
]
