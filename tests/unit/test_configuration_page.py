"""docs/configuration.md says what Settings does."""

import re
from pathlib import Path

from remnant_core.settings import Settings

PAGE = Path(__file__).parents[2] / "docs" / "configuration.md"
# Read by the command line or the SDK, not by the service.
NOT_SETTINGS = {"REMNANT_DATA_DIR", "REMNANT_API_KEY"}


def shown(default):
    if default in (None, ""):
        return ""
    return f"`{str(default).lower() if isinstance(default, bool) else default}`"


def test_every_setting_is_listed_with_its_default_and_no_other():
    rows = re.findall(r"^\| `(REMNANT_\w+)` \|([^|]*)\|", PAGE.read_text(encoding="utf-8"), re.MULTILINE)
    listed = {name: default.strip() for name, default in rows if name not in NOT_SETTINGS}
    assert listed == {f"REMNANT_{name.upper()}": shown(field.default) for name, field in Settings.model_fields.items()}
