import json
import re
from importlib.resources import files
from pathlib import Path

import pytest

from seehear import ErrorCode
from seehear.export.formats import FORMATS
from seehear.settings import Settings

STATIC = Path(str(files("seehear.web") / "static"))
SCRIPTS = [path.read_text(encoding="utf-8") for path in STATIC.rglob("*.js")]


def locale(name):
    return json.loads((STATIC / "locales" / name).read_bytes())


def test_chinese_has_every_phrase_of_the_page_and_no_other():
    used = {phrase for script in SCRIPTS for phrase in re.findall(r'\bt\(\s*"([^"]*)"', script)}
    chinese = locale("page.zh.json")

    assert used <= chinese.keys() <= used | {format.label for format in FORMATS}
    for english, translated in chinese.items():
        assert set(re.findall(r"\{\w+\}", translated)) == set(re.findall(r"\{\w+\}", english)), english


@pytest.mark.parametrize("name", ["settings.en.json", "settings.zh.json"])
def test_every_setting_has_a_label(name):
    assert locale(name).keys() == Settings.model_fields.keys(), f"Update web/static/locales/{name}"


def test_every_icon_that_is_named_is_drawn():
    named = {name for script in SCRIPTS for name in re.findall(r'\bicon(?:Button\(|\(|: )"(\w+)"', script)}

    assert named <= set(re.findall(r"^  (\w+):", (STATIC / "scripts" / "icons.js").read_text(encoding="utf-8"), re.M))


def test_every_error_code_has_a_chinese_text():
    assert not set(ErrorCode) - locale("server.zh.json")["failures"].keys(), "Update web/static/locales/server.zh.json"


def test_every_stage_is_a_fixed_phrase_with_a_chinese_text():
    source = "".join(path.read_text(encoding="utf-8") for path in STATIC.parents[1].rglob("*.py"))
    stages = re.findall(r'(?:\.progress\(\s*|STAGE = )(f?)"([^"]*)"', source)

    assert not [stage for is_formatted, stage in stages if is_formatted], "Pass what varies as `name`"
    assert not {stage for _, stage in stages} - locale("server.zh.json")["stages"].keys(), "Update server.zh.json"


def test_every_setting_has_chinese_help():
    assert not [name for name, wording in locale("settings.zh.json").items() if len(wording) != 2]
