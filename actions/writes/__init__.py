"""Which requests are writes, and what they carry."""
