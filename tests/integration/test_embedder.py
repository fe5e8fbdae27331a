"""The local model, and the files that it is loaded from."""

import asyncio
import subprocess
import sys

import numpy as np
import pytest

from remnant_core.errors import Misconfigured
from remnant_core.models.embedder import fetch_model, open_embedder
from remnant_core.models.files import model_folder
from remnant_core.models.reranker import Reranker
from remnant_core.settings import Settings
from tests.support.toy_reranker import write_toy_reranker


@pytest.fixture(scope="module")
def settings():
    fetch_model(settings := Settings())
    return settings


async def test_a_text_gets_the_same_vector_and_bits_alone_as_in_a_batch(settings):
    folder = model_folder(settings.embedding_model, settings.model_dir)
    embedder = open_embedder(Settings(embedding_model=str(folder)))
    (alone,) = await embedder.embed(["a red kite"])
    together = await embedder.embed(["word " * 900, "a red kite", "a much longer text about a [SEP] kite"])
    query = await embedder.embed_query("a red kite")
    await embedder.close()
    assert len(alone.vector) == await embedder.dimensions() == 384
    assert np.allclose(alone.vector, together[1].vector, atol=1e-5)
    assert np.allclose(alone.vector, query.vector, atol=1e-5)
    assert query.words == ("a", "red", "kite")
    assert alone.token_bits == np.packbits(query.tokens > 0, axis=1).tobytes()
    assert len(together[1].token_bits) == len(alone.token_bits)


def test_a_later_start_does_not_even_load_the_hubs_client(settings):
    script = (
        "import sys; from remnant_core.models.embedder import fetch_model; from remnant_core.settings import Settings;"
        "fetch_model(Settings()); sys.exit('huggingface_hub' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_model_of_the_wrong_kind_is_refused_by_its_setting(settings, tmp_path):
    with pytest.raises(Misconfigured, match="REMNANT_EMBEDDING_MODEL"):
        open_embedder(Settings(embedding_model=str(write_toy_reranker(tmp_path))))
    with pytest.raises(Misconfigured, match="REMNANT_RERANKER_MODEL"):
        Reranker(settings.embedding_model, settings)


def test_a_folder_without_a_model_says_what_it_lacks(tmp_path):
    with pytest.raises(Misconfigured, match=r"onnx/model\.onnx"):
        fetch_model(Settings(embedding_model=str(tmp_path)))


async def test_the_lighter_weights_for_queries_agree_with_those_for_stored_text(settings):
    full, light = open_embedder(settings), open_embedder(settings, for_queries=True)
    stored, other = await full.embed(["Where did we moor the boat?", "The invoice is overdue."])
    query = await light.embed_query("Where did we moor the boat?")
    await full.close()
    await light.close()
    assert 0.98 < query.vector @ stored.vector < 0.9999
    assert query.vector @ other.vector < 0.3


async def test_a_backfill_on_two_threads_gives_each_text_its_own_vector_and_lets_a_live_write_pass(settings):
    embedder, texts = open_embedder(settings), [f"crate {number} " + "of tea " * (number % 9) for number in range(200)]
    backfill = asyncio.create_task(embedder.embed(texts))
    await asyncio.sleep(0)
    (live,) = await embedder.embed([texts[77]])
    assert not backfill.done()
    found = await backfill
    await embedder.close()
    assert np.argmax([each.vector @ live.vector for each in found]) == 77
