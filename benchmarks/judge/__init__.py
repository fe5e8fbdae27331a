"""The judge's lessons, and the script that tunes it on them."""
