"""What people touch: the page, the export and the command line."""

import tools.moved  # noqa: F401 (old paths import from here on)
