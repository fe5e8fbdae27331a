"""The embedded stack: the processes that `remnant up` runs, and the folder that holds their data."""
