"""Generated sheets, scoring, reports and the speed benchmark."""

import tools.moved  # noqa: F401 (old paths import from here on)
