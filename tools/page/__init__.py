"""Opening an upload, recognising its text, and finding its rows and cells."""
