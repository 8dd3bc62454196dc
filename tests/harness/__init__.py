"""Drives the built program against real databases. docs/testing.md describes it."""
