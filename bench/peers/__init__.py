"""Drives the tools that Tidemark is compared with. Each is found on PATH, and builds in the schema dw."""
