"""One module a feature. Each exports `routes`, and app.py lists them all."""
