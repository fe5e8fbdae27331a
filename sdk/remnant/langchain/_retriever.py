"""Facts and episodes as LangChain's documents."""

from typing import Any

from langchain_core.callbacks import CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever

from remnant._recalled import recalled
from remnant.langchain._linked import Linked


class RemnantRetriever(Linked, BaseRetriever, extra="forbid"):
    """Returns the current facts that bear on a query, then the episodes: at most `top_k` of each."""

    filters: dict[str, Any] | None = None
    include_semantic: bool = True

    def _get_relevant_documents(self, query: str, *, run_manager: CallbackManagerForRetrieverRun) -> list[Document]:
        found = self._link.recall(query, filters=self.filters, include_semantic=self.include_semantic)
        return [Document(memory.text, id=memory.id, metadata=memory.metadata) for memory in recalled(found)]
