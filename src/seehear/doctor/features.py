"""Checks of the models, the screen, the sound devices and the vision endpoint.

Each imports its feature itself, so that a library that does not load costs only the checks that need it.
"""

from collections.abc import Iterator

from seehear.context import current_settings
from seehear.doctor import Check


def check_models() -> Iterator[Check]:
    """Report each model. One that has yet to be fetched is a fault only where it will not fetch itself."""
    from seehear.models.components import choose_models, inspect_model

    fetches_itself = current_settings().auto_setup
    for component in map(inspect_model, choose_models(["all"], with_optional=True)):
        part = f"{component.name} model"
        if component.reason:
            yield Check(part, "fault", component.reason)
        elif component.ready:
            yield Check(part, "ok", f"{component.model}, {component.version}")
        else:
            size = f" ({component.download_bytes / 1e6:,.0f} MB)" if component.download_bytes else ""
            when = "It downloads on first use, or now with" if fetches_itself else "auto_setup is off, so run"
            step = f"{when} `seehear setup install --components {component.name.partition('_')[0]}`."
            yield Check(
                part, "note" if fetches_itself else "fault", f"{component.model}{size} is not installed. {step}"
            )


def check_screen() -> Iterator[Check]:
    from seehear.screen.display import describe_display

    enabled = current_settings().screen_enabled
    if enabled is not False:
        display = describe_display()
        yield Check("display", "ok" if display.ready else "fault", display.detail)
    if not enabled:
        who = "Nobody may" if enabled is False else "Agents may not"
        yield Check("screen consent", "note", f"{who} see it. To allow it: `seehear config set screen_enabled true`.")


def check_audio() -> Iterator[Check]:
    """Report the sound devices. Their absence is a fault only for a user who has allowed recording sound."""
    from seehear.devices.defaults import describe_audio

    is_wanted = current_settings().screen_audio_enabled or current_settings().live_enabled
    for source, device in describe_audio().items():
        yield Check(f"{source} sound", "ok" if device.ready else "fault" if is_wanted else "note", device.detail)


def check_vision_endpoint() -> Iterator[Check]:
    from seehear.endpoints.vision import describe_vision_endpoint

    status = describe_vision_endpoint()
    yield Check("vision endpoint", "ok" if status.ready else "fault" if status.configured else "note", status.note)
