"""Remnant as the long-term store of a LangGraph graph."""

try:
    from remnant.langgraph._store import RemnantStore
except ModuleNotFoundError as missing:
    raise ImportError('remnant.langgraph needs LangGraph: install the SDK with its "langgraph" extra.') from missing

__all__ = ["RemnantStore"]
