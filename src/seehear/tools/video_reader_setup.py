"""The state of the models and of what else seehear depends on."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from seehear.context import current_call
from seehear.operations import CommaSeparated, Effects, Tool, call_text, from_setting
from seehear.result import MissingPart, Result
from seehear.settings.models import MIRROR_PATTERN

if TYPE_CHECKING:
    from seehear.models.components import Component

Components = Annotated[
    list[Literal["all", "speech", "segmentation", "voices", "events", "embedding"]], CommaSeparated, Field(min_length=1)
]
_ALL: Components = ["all"]

video_reader_setup = Tool(
    "video_reader_setup",
    "Show or install seehear's models. Other tools fetch what they need, so use it when one reports a model missing.",
    default_action="status",
    effects=Effects(destructive=False),
)


@video_reader_setup.action("status", command="setup status")
def status(components: Components = _ALL) -> Result:
    """Show each model's state, path, version and size, with the display, the vision endpoint and connected hosts.

    Args:
        components: Which models.
    """
    from seehear.models.components import chosen_models, inspect_model

    models = _report([inspect_model(model) for model in chosen_models(components)])
    if "all" not in components:
        return models
    rest = _environment_status()
    return Result({**models.data, **rest.data}, f"{models.text}\n{rest.text}")


@video_reader_setup.action("install", command="setup install")
def install(
    components: Components = _ALL, mirror: Annotated[str, Field(pattern=MIRROR_PATTERN)] = from_setting("mirror")
) -> Result:
    """Download the models that are missing. A download that was interrupted resumes.

    Args:
        components: Which models.
        mirror: auto, off or a hub's URL.
    """
    from seehear.models.components import chosen_models, inspect_model, install_component

    models = chosen_models(components)
    found = [inspect_model(model) for model in models]
    for index, model in enumerate(models):
        if not found[index].ready:
            current_call().publish(lambda: _report(found))
            found[index] = install_component(model, mirror)
    return _report(found)


def _report(components: list["Component"]) -> Result:
    lines = [_line(component) for component in components]
    missing = [MissingPart(component.name, component.reason).as_data() for component in components if component.reason]
    if waiting := [component.name for component in components if not component.ready and not component.reason]:
        fetched = "They download on first use, or now with" if current_call().settings.auto_setup else "Fetch them with"
        step = call_text(video_reader_setup.name, action="install", components=waiting)
        lines.append(f"Some are not installed. {fetched} {step}")
    state = "complete" if not missing else "partial" if any(component.ready for component in components) else "failed"
    data = {"status": state, "components": [asdict(component) for component in components], "missing": missing}
    return Result(data, "\n".join(lines))


def _environment_status() -> Result:
    """These are optional, so their absence leaves the status complete."""
    from seehear.endpoints.vision import describe_vision_endpoint
    from seehear.hosts.connections import connected_hosts
    from seehear.screen.display import describe_display

    display, vision, hosts = describe_display(), describe_vision_endpoint(), connected_hosts()
    lines = [
        f"display: {'ready, ' if display.ready else ''}{display.detail}",
        f"vision endpoint: {'ready, ' if vision.ready else ''}{vision.note}",
        f"connected hosts: {', '.join(hosts) or 'none. Run `seehear connect dsh|claude|codex|cursor|gemini`.'}",
    ]
    return Result({"display": asdict(display), "vision": asdict(vision), "hosts": hosts}, "\n".join(lines))


def _line(component: "Component") -> str:
    name = f"{component.name} ({component.model})"
    if not component.ready:
        size = f", {component.download_bytes / 1e6:.0f} MB to download" if component.download_bytes else ""
        return f"{name}: {component.reason or 'not installed' + size}"
    state = "ready" if component.install_seconds is None else f"installed in {component.install_seconds:.1f} s"
    return f"{name}: {state}, version {component.version}, {component.bytes / 1e6:.0f} MB, {component.path}"
