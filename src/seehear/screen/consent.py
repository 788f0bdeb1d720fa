"""Who may see the screen, how much of it, and whether sound may be recorded."""

from seehear.context import Call
from seehear.errors import ErrorCode, SeehearError, advise
from seehear.jobs.process import CurrentSettings
from seehear.regions import Region, WholeDesktop, parse_region
from seehear.settings import Settings

_ALLOW_SCREEN = "`seehear config set screen_enabled true`"


def require_screen_consent(call: Call) -> None:
    """Refuse everyone while `screen_enabled` is off, and agents until it is on."""
    _require_screen(call.settings, by_agent=call.caller.is_agent)


def require_audio_consent(settings: Settings) -> None:
    if not settings.screen_audio_enabled:
        raise SeehearError(
            ErrorCode.AUDIO_DISABLED,
            "Recording sound is off."
            + advise("The user can allow it with `seehear config set screen_audio_enabled true`."),
        )


def default_region(settings: Settings) -> Region:
    return parse_region(settings.screen_region, settings.screen_process)


def find_ceiling(call: Call) -> Region | None:
    """Return the region beyond which this caller may not look. An agent's is the user's default region."""
    if call.caller.is_agent and (region := default_region(call.settings)) != WholeDesktop():
        return region
    return None


class ConsentCheck:
    """The consent to a capture that is under way."""

    def __init__(self, call: Call) -> None:
        self.settings = call.settings
        self._by_agent = call.caller.is_agent
        self._ceiling = call.settings.screen_region
        self._current = CurrentSettings(call.settings)

    def check(self) -> None:
        """Raise `screen_disabled` if the user has withdrawn what the capture was started under."""
        self.settings = self._current.read()
        _require_screen(self.settings, by_agent=self._by_agent)
        if self._by_agent and self.settings.screen_region not in (self._ceiling, "full"):
            raise SeehearError(
                ErrorCode.SCREEN_DISABLED, "The user changed the region that agents may see. Start again."
            )


def _require_screen(settings: Settings, *, by_agent: bool) -> None:
    if settings.screen_enabled is False:
        raise SeehearError(
            ErrorCode.SCREEN_DISABLED,
            "Screen capture is turned off." + advise(f"The user can allow it with {_ALLOW_SCREEN}."),
        )
    if settings.screen_enabled is None and by_agent:
        raise SeehearError(
            ErrorCode.SCREEN_DISABLED,
            f"The user has not allowed agents to see the screen. Ask them to run {_ALLOW_SCREEN} if they agree.",
        )
