"""A Markdown vault: read the memories, lay them out as pages, and put the pages in place."""
