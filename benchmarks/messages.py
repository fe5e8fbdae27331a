"""Turn a tidy two-person conversation into short, untidy messages, as people write them on a phone.

It is a stand-in for real messaging data, and its labels are model-made: of an evidence turn's messages, the one
nearest to the question by the embedding model counts, with a slight preference for the longer.
"""

import math
import random

from msgspec.structs import replace

from benchmarks.corpus import Conversation, Turn
from remnant_core.models.embedder import Embedder
from remnant_core.text.chunks import sentences

_JOINED = _CARELESS = 0.3


async def as_messages(conversation: Conversation, embedder: Embedder) -> Conversation:
    chance = random.Random(0)
    split = {turn.id: _split(turn, chance) for turn in conversation.turns}
    cited = [each for key in {key for asked in conversation.questions for key in asked.evidence} for each in split[key]]
    embeddings = await embedder.embed([f"{message.speaker}: {message.text}" for message in cited])
    vectors = {message.id: embedding.vector for message, embedding in zip(cited, embeddings, strict=True)}
    questions = []
    for asked in conversation.questions:
        query = (await embedder.embed_query(asked.question)).vector
        fit = {
            message.id: float(vectors[message.id] @ query) + 0.15 * math.log(min(len(message.text), 120))
            for key in asked.evidence
            for message in split[key]
        }
        evidence = [max((message.id for message in split[key]), key=fit.__getitem__) for key in asked.evidence]
        questions.append(replace(asked, evidence=evidence, outdated=[]))
    return replace(conversation, turns=[message for own in split.values() for message in own], questions=questions)


def _split(turn: Turn, chance: random.Random) -> list[Turn]:
    texts: list[str] = []
    for start, end in sentences(turn.text):
        if texts and chance.random() < _JOINED:
            texts[-1] += turn.text[start:end]
        else:
            texts.append(turn.text[start:end])
    bare = [text.strip().rstrip(".!") for text in texts]
    typed = [text.rstrip("?").lower() if chance.random() < _CARELESS else text for text in bare]
    return [replace(turn, id=f"{turn.id}.{n}", text=text) for n, text in enumerate(filter(str.strip, typed))] or [turn]
