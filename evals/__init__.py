"""Generated sheets, scoring, reports and the speed benchmark."""
