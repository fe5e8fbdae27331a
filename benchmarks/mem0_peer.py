"""mem0's side of speed.py. It runs in mem0's own environment: requests on standard input, timings on output.

mem0 gets what Remnant gets: the same model on one thread, each turn with its speaker, hybrid search, and no LLM.
"""

import json
import os
import sys
import tempfile
import time

os.environ |= {"MEM0_TELEMETRY": "False", "ORT_DISABLE_TELEMETRY": "1", "OMP_NUM_THREADS": "1"}


def open_memory(folder):
    os.environ["MEM0_DIR"] = folder
    from fastembed import SparseTextEmbedding
    from mem0 import Memory
    from spacy.lang.en.stop_words import STOP_WORDS

    memory = Memory.from_config(
        {
            "embedder": {"provider": "huggingface", "config": {"model": "sentence-transformers/all-MiniLM-L6-v2"}},
            "vector_store": {"provider": "qdrant", "config": {"path": f"{folder}/qdrant", "embedding_model_dims": 384}},
            "llm": {"provider": "openai", "config": {"api_key": "never used"}},
            "history_db_path": f"{folder}/history.db",
        }
    )
    # All that fastembed would download for BM25 is a stop list, and mem0 drops keyword search if that fails.
    memory.vector_store._bm25_encoder = SparseTextEmbedding(
        "Qdrant/bm25", specific_model_path=folder, stopwords=STOP_WORDS
    )
    return memory


def timed(action, *arguments, **options):
    started = time.perf_counter()
    result = action(*arguments, **options)
    return result, (time.perf_counter() - started) * 1000


def add(memory, user, turn):
    content = f"{turn['speaker']}: {turn['text']}" if turn["speaker"] else turn["text"]
    message = {"role": turn["role"], "content": content}
    return timed(memory.add, [message], user_id=user, metadata={"turn": turn["id"]}, infer=False)[1]


def search(memory, user, question):
    found, milliseconds = timed(memory.search, question, top_k=10, filters={"user_id": user})
    return [hit["metadata"]["turn"] for hit in found["results"]], milliseconds


def main():
    answers, sys.stdout = sys.stdout, sys.stderr  # the libraries print too
    with tempfile.TemporaryDirectory() as folder:
        memory = open_memory(folder)
        for line in sys.stdin:
            action, user, items = json.loads(line)
            results = [{"add": add, "search": search}[action](memory, user, item) for item in items]
            print(json.dumps(results), file=answers, flush=True)


if __name__ == "__main__":
    main()
