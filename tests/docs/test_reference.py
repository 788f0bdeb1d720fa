from scripts.reference import pages
from seehear.operations import all_tools
from seehear.settings import Settings
from tests.support.shared import need_package


def test_the_generated_pages_are_current():
    need_package("ruff")
    for path, text in pages().items():
        assert path.read_text(encoding="utf-8") == text, f"{path.name} is stale. Run `python -m scripts.reference`."


def test_every_argument_and_setting_says_what_it_means():
    operations = [operation for tool in all_tools().values() for operation in tool.operations.values()]
    silent = [
        (one.function.__name__, each.name) for one in operations for each in one.parameters if not each.description
    ]
    assert silent + [name for name, field in Settings.model_fields.items() if not field.description] == []
