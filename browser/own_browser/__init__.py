"""Attaches to the user's own running browser, through a proxy that confines Surefoot to the tabs that it opens."""
