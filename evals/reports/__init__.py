"""An evaluation's figures, as JSON, HTML and Markdown."""
