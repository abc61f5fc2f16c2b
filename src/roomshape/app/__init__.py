"""The browser app and the HTTP API."""
