"""The readers that call an OpenAI-compatible server."""
