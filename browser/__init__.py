"""The only package that uses Playwright. Its page scripts collect facts, which higher layers evaluate."""
