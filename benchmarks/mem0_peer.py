"""mem0's side of speed.py. It runs in mem0's own environment: conversations on standard input, timings on output.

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


def timed(samples, action, *arguments, **options):
    started = time.perf_counter()
    result = action(*arguments, **options)
    samples.append((time.perf_counter() - started) * 1000)
    return result


def main():
    import psutil

    conversations, add_ms, search_ms, ranked = json.load(sys.stdin), [], [], []
    with tempfile.TemporaryDirectory() as folder:
        memory = open_memory(folder)
        for user, conversation in enumerate(conversations):
            for turn in conversation["turns"]:
                content = f"{turn['speaker']}: {turn['text']}" if turn["speaker"] else turn["text"]
                message = {"role": turn["role"], "content": content}
                timed(add_ms, memory.add, [message], user_id=f"u{user}", metadata={"turn": turn["id"]}, infer=False)
        for user, conversation in enumerate(conversations):
            for question in conversation["questions"]:
                found = timed(search_ms, memory.search, question["question"], top_k=10, filters={"user_id": f"u{user}"})
                ranked.append([hit["metadata"]["turn"] for hit in found["results"]])
        pss = psutil.Process().memory_full_info().pss
    print(json.dumps({"add_ms": add_ms, "search_ms": search_ms, "ranked": ranked, "pss": pss}))


if __name__ == "__main__":
    main()
