"""Times Tidemark against other ways of doing the same work. Start it with scripts/bench."""
