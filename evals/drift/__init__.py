"""Replays on real apps that change: across releases, under seeded mutations, and many times unchanged."""
