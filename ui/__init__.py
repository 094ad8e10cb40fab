"""What people touch: the page, the export and the command line."""
