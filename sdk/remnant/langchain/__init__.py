"""Remnant in LangChain: an agent's middleware, a retriever, and a classic chain's memory."""

try:
    from remnant.langchain._memory import RemnantMemory
    from remnant.langchain._middleware import RemnantMiddleware
    from remnant.langchain._retriever import RemnantRetriever
except ModuleNotFoundError as missing:
    raise ImportError('remnant.langchain needs LangChain: install the SDK with its "langchain" extra.') from missing

__all__ = ["RemnantMemory", "RemnantMiddleware", "RemnantRetriever"]
