"""One module for each format that `remnant import` reads."""
