"""Seeded schedules of source changes, project edits and faults, checked against plain models.

docs/guarantees.md describes them.
"""
