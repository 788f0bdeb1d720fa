"""The state of the models and of what else seehear depends on."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any, Literal, NotRequired, TypedDict, cast

from pydantic import Field

from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError
from seehear.operations import CommaSeparated, Effects, Tool, call_text, from_setting
from seehear.result import MissingPart, MissingPartData, Result, ResultData, Status
from seehear.settings.schema import MIRROR_PATTERN

if TYPE_CHECKING:
    from seehear.models.components import Component

Components = Annotated[
    list[Literal["all", "speech", "segmentation", "voices", "events", "embedding", "reranker", "pictures"]],
    CommaSeparated,
    Field(min_length=1),
]
_ALL: Components = ["all"]


class ComponentData(TypedDict):
    name: str
    model: str
    version: str
    download_bytes: int
    ready: bool
    path: str | None
    bytes: int
    install_seconds: float | None
    reason: str | None


class SetupData(ResultData):
    components: list[ComponentData]
    missing: list[MissingPartData]
    display: NotRequired[dict[str, Any]]
    vision: NotRequired[dict[str, Any]]
    hosts: NotRequired[list[str]]


video_reader_setup = Tool(
    "video_reader_setup",
    "Show or install models, when a tool reports one missing.",
    default_action="status",
    effects=Effects(destructive=False),
)


@video_reader_setup.action("status", command="setup status")
def status(components: Components = _ALL) -> Result[SetupData]:
    """Show each model's state, path, version and size, with the display, the vision endpoint and connected hosts.

    Args:
        components: Which models.
    """
    from seehear.models.components import choose_models, inspect_model

    models = _report([inspect_model(model) for model in choose_models(components, with_optional=True)])
    return _add_environment(models) if "all" in components else models


@video_reader_setup.action("install", command="setup install")
def install(
    components: Components = _ALL, mirror: Annotated[str, Field(pattern=MIRROR_PATTERN)] = from_setting("mirror")
) -> Result[SetupData]:
    """Download the models that are missing. A download that was interrupted resumes.

    Args:
        components: Which models.
        mirror: auto or off. Outside MCP, also a hub's URL.
    """
    from seehear.models.components import choose_models, inspect_model, install_component

    call = current_call()
    # A hub also supplies the checksums of unpinned models, so only the user may choose one.
    if call.caller.interface == "mcp" and mirror not in ("off", "auto", call.settings.mirror):
        raise SeehearError(
            ErrorCode.MIRROR_NOT_ALLOWED,
            "Only the user can choose a mirror, with `seehear config set mirror URL`. Leave mirror out.",
        )
    models = choose_models(components, with_optional=False)
    found = [inspect_model(model) for model in models]
    for index, model in enumerate(models):
        if not found[index].ready:
            call.publish(lambda: _report(found))
            found[index] = install_component(model, mirror)
    return _report(found)


def _report(components: list["Component"]) -> Result[SetupData]:
    lines = [_describe_component(component) for component in components]
    missing = [MissingPart(component.name, component.reason).as_data() for component in components if component.reason]
    absent = [component.name for component in components if not component.ready and not component.reason]
    if waiting := list(dict.fromkeys(name.partition("_")[0] for name in absent)):
        fetched = "They download on first use, or now with" if current_call().settings.auto_setup else "Fetch them with"
        step = call_text(video_reader_setup.name, action="install", components=waiting)
        lines.append(f"Some are not installed. {fetched} {step}")
    state: Status = (
        "complete" if not missing else "partial" if any(component.ready for component in components) else "failed"
    )
    rows = [cast(ComponentData, asdict(component)) for component in components]
    return Result(SetupData(status=state, components=rows, missing=missing), "\n".join(lines))


def _add_environment(models: Result[SetupData]) -> Result[SetupData]:
    """Add the display, the vision endpoint and the hosts. They are optional, so the status stays as it is."""
    from seehear.endpoints.vision import describe_vision_endpoint
    from seehear.hosts.connections import connected_hosts
    from seehear.screen.display import describe_display

    display = describe_display()
    vision = describe_vision_endpoint()
    hosts = connected_hosts()
    lines = [
        models.text,
        f"display: {'ready, ' if display.ready else ''}{display.detail}",
        f"vision endpoint: {'ready, ' if vision.ready else ''}{vision.note}",
        f"connected hosts: {', '.join(hosts) or 'none. Run `seehear connect dsh`, or name another agent.'}",
    ]
    data: SetupData = {**models.data, "display": asdict(display), "vision": asdict(vision), "hosts": list(hosts)}
    return Result(data, "\n".join(lines))


def _describe_component(component: "Component") -> str:
    name = f"{component.name} ({component.model})"
    if not component.ready:
        size = f", {component.download_bytes / 1e6:.0f} MB to download" if component.download_bytes else ""
        return f"{name}: {component.reason or 'not installed' + size}"
    state = "ready" if component.install_seconds is None else f"installed in {component.install_seconds:.1f} s"
    return f"{name}: {state}, version {component.version}, {component.bytes / 1e6:.0f} MB, {component.path}"
