"""The wikipedia package, made safe to call from a shared server."""
