"""Linux under Wayland: the ScreenCast portal asks the user, and PipeWire carries the frames."""
