"""The colleagues' page of `serve --http --web`. It keeps nothing between requests."""

from .app import Studio, routes

__all__ = ["Studio", "routes"]
