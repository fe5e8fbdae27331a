"""Another embedding model stops start-up until the command that it names has been run."""

import re
import shutil

from remnant_cli.stack.folder import DataFolder
from tests.support.history import answers, call, write_history
from tests.support.word_models import word_models

ORIGINAL = "Xenova/all-MiniLM-L6-v2"


def test_a_new_model_of_any_size_is_refused_until_all_is_re_embedded_with_no_llm_call(start_service):
    service = start_service()
    api = service.client()
    write_history(api)
    facts = call(api, "GET", "/semantic?mode=history")

    with word_models() as models:

        def settings(model):
            embedding = {"REMNANT_EMBEDDING_URL": models.url, "REMNANT_EMBEDDING_MODEL": model}
            return embedding | {"REMNANT_LLM_URL": models.url, "REMNANT_LLM_MODEL": "any"}

        early = service.cli("rebuild", "--re-embed", env=settings("words-384"), check=False)
        assert "Stop the service" in early.stderr
        service.stop()
        absent = service.cli("rebuild", "--re-embed", env=settings("misspelt"), check=False)
        assert "status 404" in absent.stderr

        for old, new in ((ORIGINAL, "words-384"), ("words-384", "words-48")):
            service.env |= settings(new)
            service.launch()
            assert service.process.wait(120) != 0
            (line,) = [line for line in service.output().splitlines() if line.startswith("error:")]
            assert old in line
            assert new in line
            service.cli(*re.search("`remnant (.*?)`", line)[1].split())

        service.start()
        assert set(models.paths) == {"/embeddings"}
        assert call(api, "GET", "/status")["pending"] == 0
        assert call(api, "GET", "/semantic?mode=history") == facts
        assert [row[0] for row in service.sql("SELECT DISTINCT model FROM embeddings")] == ["words-48"]
        assert "Biscotti" in answers(api)["guide", "What is my tortoise called?"]["injection_prompt"]

        # With the service stopped and the vectors' files gone, the commands start the stores and do the work.
        service.stop()
        models.paths.clear()
        shutil.rmtree(DataFolder(service.data_dir).vectors)
        service.cli("rebuild")
        verified = service.cli("verify")
        assert (verified.stdout, "pending" in verified.stderr) == ("No differences.\n", False)
        assert models.paths == []
