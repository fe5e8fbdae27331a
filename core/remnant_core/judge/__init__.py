"""The judge: a small pretrained network, tuned to say what is worth keeping and what ends a fact. See docs/judge.md."""
