import pytest

from seehear import SeehearError
from seehear.settings import load_settings, load_usable_settings, save_settings, settings_path
from tests.support.interfaces import cli, cli_json


def write(content):
    settings_path().parent.mkdir(parents=True, exist_ok=True)
    settings_path().write_bytes(content if isinstance(content, bytes) else content.encode())


def test_config_sets_a_value_and_keeps_the_comments():
    write("# my laptop\nframes = 3  # few\n")
    assert cli("config", "set", "width", "640").returncode == 0
    assert settings_path().read_text() == "# my laptop\nframes = 3  # few\nwidth = 640\n"
    shown = cli_json("config")["settings"]
    assert (shown["frames"], shown["width"], shown["columns"]) == (3, 640, 4)


def test_a_variable_overrides_the_file_and_is_never_saved(configure):
    write("frames = 3\n")
    configure(frames=7)
    save_settings({"width": 100})
    assert load_settings().frames == 7
    assert settings_path().read_text() == "frames = 3\nwidth = 100\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_file_saved_by_a_windows_editor_reads_the_same(encoding):
    write("# 这是我的设置，请不要随便修改\r\nscreen_region = 'window:会议记录 - 记事本'\r\n".encode(encoding))
    save_settings({"frames": 2})
    assert load_settings().screen_region == "window:会议记录 - 记事本"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("frame = 3", "Did you mean frames"),
        ("frames = 99", "frames = 99 .* less than or equal to 40"),
        ('models_dir = "C:\\Users\\me"', "line 1.*single quotes around a Windows path"),
        ("language = “zh”", "plain quotes"),
        ("a = " + "[" * 5000, "not valid TOML"),
    ],
)
def test_a_faulty_file_names_the_cause(content, message):
    write(content)
    with pytest.raises(SeehearError, match=message):
        load_settings()


def test_a_misspelt_name_can_be_removed_from_the_command_line():
    write("frame = 3\nwidth = 5\n")
    assert "seehear config unset frame" in cli("config").stderr
    assert cli("config", "unset", "frame").returncode == 0
    assert load_settings().width == 5


def test_one_bad_value_saves_nothing():
    write("width = 5\n")
    with pytest.raises(SeehearError, match="frames"):
        save_settings({"width": 6, "frames": -1})
    assert settings_path().read_text() == "width = 5\n"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("language", "Englsh"),
        ("asr_model", "smal"),
        ("vision_base_url", "not a url"),
        ("asr_base_url", "localhost:11434"),
        ("screen_region", "1,2,3"),
        ("mirror", "sometimes"),
    ],
)
def test_a_value_that_would_fail_later_is_not_saved(name, value):
    done = cli("config", "set", name, value)

    assert (done.returncode, name in done.stderr, "^" in done.stderr) == (1, True, False)
    assert not settings_path().exists()


def test_a_password_in_a_url_is_kept_but_never_printed():
    url = "https://ann:hunter@2@example.org/v1?key=hunter3"
    commands = [("set", "vision_base_url", url), ("get", "vision_base_url"), ("show",), ("show", "--json")]

    printed = [cli("config", *words).stdout for words in commands]

    assert all("example.org/v1" in text and "hunter" not in text for text in printed)
    assert load_settings().vision_base_url == url


def test_one_bad_line_leaves_the_other_settings_usable():
    save_settings({"frames": 5})
    settings_path().write_text("frames = 5\ncolumns = 0\nwidht = 3\n")

    settings, problems = load_usable_settings()

    assert (settings.frames, settings.columns, sorted(problems)) == (5, 4, ["columns", "widht"])
